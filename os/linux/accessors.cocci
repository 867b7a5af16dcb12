// SPDX-License-Identifier: GPL-2.0-only
// Sends the reads of page-table entries that Linux still makes directly through the accessors.
// A script outlasts point releases, which move these lines about. Linux already writes entries
// through set_pte() and set_pmd().
//
// Reads whose value this configuration ignores (huge pages, and the three levels that Sv32 folds
// away) are left alone: the compiler drops them, unless they are volatile.

@@
identifier test =~ "^pmd_(none|bad|present|leaf|val|page|page_vaddr|pfn|pgtable|ERROR)$";
expression entry;
@@
  test(
- *entry
+ pmdp_get(entry)
  )

@@
pmd_t value;
expression entry;
@@
  value =
- *entry
+ pmdp_get(entry)

@@
identifier value;
expression entry;
@@
  pmd_t value =
- *entry
+ pmdp_get(entry)
  ;

@@
identifier reader != pmdp_get;
pmd_t *entry;
@@
  reader(...) { <...
- READ_ONCE(*entry)
+ pmdp_get(entry)
  ...> }

@@
identifier reader != pudp_get;
pud_t *entry;
@@
  reader(...) { <...
- READ_ONCE(*entry)
+ pudp_get(entry)
  ...> }

@@
identifier reader != p4dp_get;
p4d_t *entry;
@@
  reader(...) { <...
- READ_ONCE(*entry)
+ p4dp_get(entry)
  ...> }

@@
identifier reader != pgdp_get;
pgd_t *entry;
@@
  reader(...) { <...
- READ_ONCE(*entry)
+ pgdp_get(entry)
  ...> }
