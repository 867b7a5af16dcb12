// SealPK's keys, and xMP's domains. docs/isa.md has the same rules in words.
//
// The top six bits of a key are its row, and the low four its place in the row.

wire spec_has_key_opcode = spec_opcode == `KEY_OPCODE;
wire spec_is_wrpkri = spec_has_key_opcode && spec_funct3 == `WRPKRI_FUNCT3;
wire spec_is_key_instruction = spec_is_wrpkri || spec_has_key_opcode && spec_funct3 != 3
    && (spec_instruction[31:25] == 0
        || spec_funct3 == `WRCAM_FUNCT3 && spec_instruction[31:25] == `WRCAM_END_FUNCT7);
wire spec_writes_one_key = spec_is_wrpkri || spec_is_key_instruction && spec_funct3 == `WRPKR_FUNCT3;
wire spec_is_for_the_kernel = spec_funct3 >= `RDPKROW_FUNCT3;

function [31:0] spec_key_of(input [31:0] instruction, input [31:0] rs1);
  spec_key_of = instruction[14:12] == `WRPKRI_FUNCT3 ? instruction[31:22] : rs1;
endfunction
wire [31:0] spec_key = spec_key_of(spec_instruction, spec_rs1);

// Which key or domain the subject's access has.
`ifdef HAS_MMU
// A word of the lookup's cache is {private, key, status}, and status 1 means that a key was found.
wire [12:0] spec_lookup = KeyLookupPlugin_cache_spinal_port0;
wire spec_is_marked = mmu_data_translated && mmu_data_tlb_hit && mmu_data_tlb_translation_marked;
wire spec_is_found = spec_is_marked && spec_lookup[1:0] == 1;
wire spec_is_keyed = spec_is_found && mmu_data_tlb_translation_user;
wire spec_is_in_domain = spec_is_found && !mmu_data_tlb_translation_user;
wire [9:0] spec_access_key = spec_lookup[11:2];
`else
wire [10*`PMP_ENTRIES-1:0] spec_entry_keys = {`PMP_KEYS};
wire [9:0] spec_access_key = spec_entry_keys[10*spec_data_entry[11:8]+:10];
wire spec_is_keyed = spec_data_entry[12] && spec_access_key != 0 && spec_data_mode != spec_M;
wire spec_is_in_domain = 0;
`endif

wire spec_is_checked = spec_accesses && !mmu_data_miss;
wire spec_key_allows = !memory_KEY_USE_refused;
wire [31:0] spec_access_row = KeyPlugin_rightsFile[spec_access_key[9:4]];
wire [1:0] spec_rights = spec_access_row >> {spec_access_key[3:0], 1'b0};

`RULE(rule_keyed_accesses, spec_is_checked && !spec_is_in_domain, spec_key_allows,
      !spec_is_keyed || spec_access_key[9:4] < KeyPlugin_ownRows
                        && !(spec_reads && spec_rights & `KEY_READ_DISABLED)
                        && !(spec_writes && spec_rights & `KEY_WRITE_DISABLED))

`RULE(rule_key_refusals_fault, !spec_key_allows, spec_data_stops, 1)

`ifdef HAS_MMU
// While a marked page's key is missing or unreadable, no access to it goes through.
`RULE(rule_unknown_keys, spec_is_marked && !spec_is_found, spec_data_stops, 1)

wire spec_domain_is_open = spec_access_key == DomainPlugin_entered
                           || DomainPlugin_homeIsOpen && spec_access_key == DomainPlugin_home;
`RULE(rule_domains, spec_is_checked && spec_is_in_domain,
      spec_key_allows, spec_domain_is_open || !spec_writes && !spec_lookup[12])
`endif

// The subject's key as it was in decode and in execute, which is where the core looks at each thing.
wire [9:0] spec_key_in_decode = spec_key_of(decode_INSTRUCTION, decode_RS1);
wire [15:0] spec_seals_in_decode = KeySealPlugin_sealedKeys[spec_key_in_decode[9:4]];
`PAST(1, spec_sealed_in_execute, spec_seals_in_decode[spec_key_in_decode[3:0]])
`PAST(1, spec_is_sealed, spec_sealed_in_execute)
`PAST(7, spec_own_rows, KeyPlugin_ownRows)

wire spec_may_name_key = spec_key < `KEY_COUNT
    && (spec_mode != spec_U || !spec_is_for_the_kernel && spec_key[9:4] < spec_own_rows);
wire spec_meets_seal = spec_mode == spec_U && spec_writes_one_key && spec_is_sealed;

`RULE(rule_key_instructions,
      spec_arrived && spec_is_key_instruction && !(spec_may_name_key && spec_meets_seal),
      spec_runs, spec_may_name_key)

`RULE(rule_only_key_instructions, spec_arrived && spec_decodes && !spec_is_key_instruction,
      KeyPlugin_illegal_valid, 0)

// Any one key's rights change only by a write of that key or of its row, and only one that retires.
(* anyconst *) reg [9:0] spec_any_key;
wire [31:0] spec_any_row = KeyPlugin_rightsFile[spec_any_key[9:4]];
wire [1:0] spec_any_rights = spec_any_row >> {spec_any_key[3:0], 1'b0};
wire spec_writes_its_row = spec_is_key_instruction && spec_funct3 == `WRPKROW_FUNCT3
                           && spec_key[9:4] == spec_any_key[9:4];
`PAST(2, spec_last_rights, spec_any_rights)
`PAST(1, spec_must_keep_rights, spec_arrived && spec_decodes && (memory_arbitration_removeIt
    || !spec_writes_its_row && !(spec_writes_one_key && spec_key[9:0] == spec_any_key)))
`RULE(rule_rights_stay, spec_must_keep_rights, spec_any_rights, spec_last_rights)
