// PTStore's secure region and walker check. docs/isa.md has the same rules in words.

`RULE(rule_table_accesses, spec_accesses && spec_is_table_access && spec_mode != spec_U,
      spec_data_allowed, spec_data_entry[`PMPCFG_SECURE_BIT])

// The second half is for a rule that takes another load or store for a table access.
`RULE(rule_table_access_modes, spec_arrived && (spec_reads || spec_writes),
      spec_runs, !spec_is_table_access || spec_mode != spec_U)

// In a course's bundle a later lab's check is missing, so an earlier lab needs a rule without it.
`RULE(rule_accesses_run, spec_arrived && (spec_reads || spec_writes)
      && (!spec_is_table_access || spec_mode != spec_U), spec_runs, 1)

`ifdef HAS_MMU
wire [31:0] spec_walker_address = walker_address;
wire [12:0] spec_walker_entry = {walker_decision_matched, walker_decision_entry, walker_decision_config};
wire spec_walker_allowed = walker_decision_allow;

`RULE(rule_walker_entry, 1, spec_walker_entry, spec_entry_for(spec_walker_address))

// The core may keep the check's bit in any form. So we follow it from a reset or a write of satp.
reg spec_check_is_known = 0, spec_check_is_on;
always @(posedge clk)
  if (reset || probe_csrWrite && probe_csrWrite_number == 12'h180) begin
    spec_check_is_known <= 1;
    spec_check_is_on <= !reset && probe_csrWrite_value[`SATP_WALKER_CHECK_BIT];
  end

`RULE(rule_walks, spec_check_is_known && spec_can_be(spec_walker_entry), spec_walker_allowed,
      spec_walker_entry[`PMPCFG_SECURE_BIT] || !spec_check_is_on && spec_walker_entry[spec_R])

// The part of that which holds with no walker check, for the same reason.
`RULE(rule_unchecked_walks, spec_check_is_known && spec_can_be(spec_walker_entry)
      && (!spec_check_is_on || spec_walker_entry[`PMPCFG_SECURE_BIT]), spec_walker_allowed,
      spec_walker_entry[`PMPCFG_SECURE_BIT] || spec_walker_entry[spec_R])

`RULE(rule_refused_walks_stop, !spec_walker_allowed, WishbonePlugin_walkerBus_address_valid, 0)
`endif
