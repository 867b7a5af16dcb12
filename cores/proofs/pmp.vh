// Physical memory protection, from section 3.7 of the privileged specification.

localparam spec_R = 0, spec_W = 1, spec_X = 2, spec_L = 7;
localparam spec_TOR = 2'd1, spec_NA4 = 2'd2, spec_NAPOT = 2'd3;

wire [8*`PMP_ENTRIES-1:0] spec_configs = {`PMP_CONFIGS};
// Entry i's address is word i + 1. Word 0 is the bottom of a TOR range in entry 0.
wire [32*`PMP_ENTRIES+31:0] spec_addresses = {`PMP_ADDRESSES, 32'd0};
`PAST(8*`PMP_ENTRIES, spec_last_configs, spec_configs)
`PAST(32*`PMP_ENTRIES+32, spec_last_addresses, spec_addresses)

// The bits of an address that a block compares. NAPOT ignores a bit if the register has only ones
// below it, and NA4 ignores none.
function [31:0] spec_mask_of(input [7:0] settings, input [31:0] register);
  integer place;
  reg ignored;
  begin
    ignored = settings[4:3] == spec_NAPOT;
    for (place = 0; place < 32; place = place + 1) begin
      spec_mask_of[place] = !ignored;
      ignored = ignored && register[place];
    end
  end
endfunction

// The mcu profile has its masks a cycle late, and refetches after a write to make up for that.
wire [32*`PMP_ENTRIES-1:0] spec_masks = {`PMP_MASKS};
wire [32*`PMP_ENTRIES-1:0] spec_masks_now;
`PAST(32*`PMP_ENTRIES, spec_last_masks, spec_masks_now)
generate for (genvar i = 0; i < `PMP_ENTRIES; i = i + 1) begin : spec_blocks
  assign spec_masks_now[32*i+:32] = spec_mask_of(spec_configs[8*i+:8], spec_addresses[32*i+32+:32]);
end endgenerate
`ifdef HAS_MMU
`RULE(rule_masks, 1, spec_masks, spec_masks_now)
`else
`RULE(rule_masks, 1, spec_masks, spec_last_masks)
`endif

// Finds the lowest entry that matches, as {matched, number, config}. With none, all are zero.
function [12:0] spec_entry_for(input [31:0] address);
  integer i;
  reg [31:0] word, previous, own;
  reg [1:0] shape;
  reg in_range, in_block;
  begin
    spec_entry_for = 0;
    word = address >> 2;
    for (i = `PMP_ENTRIES - 1; i >= 0; i = i - 1) begin
      {own, previous} = spec_addresses[32*i+:64];
      shape = spec_configs[8*i+3+:2];
      in_range = !(word < previous) && word < own;
      in_block = ((word ^ own) & spec_masks[32*i+:32]) == 0;
      spec_entry_for = shape == spec_TOR && in_range || shape >= spec_NA4 && in_block
                       ? {1'b1, i[3:0], spec_configs[8*i+:8]} : spec_entry_for;
    end
  end
endfunction

wire [31:0] spec_data_address = mmu_data_physical;
wire [31:0] spec_fetch_address = mmu_fetch_physical;
wire [12:0] spec_data_entry = {mmu_data_decision_matched, mmu_data_decision_entry, mmu_data_decision_config};
wire [12:0] spec_fetch_entry = {mmu_fetch_decision_matched, mmu_fetch_decision_entry, mmu_fetch_decision_config};
wire spec_data_allowed = mmu_data_decision_allow;
wire spec_fetch_allowed = mmu_fetch_decision_allow;

// The core finds the right entry. Every later rule relies on that, and reads the core's own.
`RULE(rule_data_entry, 1, spec_data_entry, spec_entry_for(spec_data_address))
`RULE(rule_fetch_entry, 1, spec_fetch_entry, spec_entry_for(spec_fetch_address))

// What those two can give. No entry has W without R, as rule_locks shows.
function spec_can_be(input [12:0] entry);
  spec_can_be = entry[12] ? entry[11:8] < `PMP_ENTRIES && (entry[spec_R] || !entry[spec_W]) : entry == 0;
endfunction
wire spec_accesses = spec_arrived && (spec_reads || spec_writes) && spec_can_be(spec_data_entry);

`RULE(rule_loads_and_stores, spec_accesses && !spec_is_table_access, spec_data_allowed,
      spec_data_mode == spec_M && !spec_data_entry[spec_L]
      || (!spec_reads || spec_data_entry[spec_R]) && (!spec_writes || spec_data_entry[spec_W]))

`RULE(rule_fetches, spec_modes_exist && spec_can_be(spec_fetch_entry), spec_fetch_allowed,
      spec_mode == spec_M && !spec_fetch_entry[spec_L] || spec_fetch_entry[spec_X])

`RULE(rule_refusals_fault, 1,
      (spec_data_allowed || spec_data_stops) && (spec_fetch_allowed || spec_fetch_stops), 1)

// From any state, one cycle changes no locked entry, and makes no entry with W but not R.
`PAST(1, spec_was_reset, reset)
wire [`PMP_ENTRIES-1:0] spec_kept;
wire [8*`PMP_ENTRIES+7:0] spec_old_configs = spec_last_configs;
generate for (genvar i = 0; i < `PMP_ENTRIES; i = i + 1) begin : spec_locks
  wire [7:0] old = spec_old_configs[8*i+:8], above = spec_old_configs[8*i+8+:8];
  wire [7:0] now = spec_configs[8*i+:8];
  wire moved = spec_addresses[32*i+32+:32] != spec_last_addresses[32*i+32+:32];
  wire bounds_locked_range = above[spec_L] && above[4:3] == spec_TOR;
  assign spec_kept[i] = !(old[spec_L] && (now != old || moved)) && !(bounds_locked_range && moved)
                        && (now == old || now[spec_R] || !now[spec_W]);
end endgenerate
`RULE(rule_locks, !spec_was_reset, &spec_kept, 1)
