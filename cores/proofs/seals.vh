// SealPK's permission seal. docs/isa.md has the same rules in words.

// An entry is {valid, key, first word, word after the last}, as it was when the subject executed.
`define CAM_ENTRY(N, VALID, KEY) {VALID, KEY, KeySealPlugin_cam_starts[N], KeySealPlugin_cam_ends[N]}
`PAST(4*71, spec_cam, {`CAM_ENTRY(3, KeySealPlugin_cam_valid_3, KeySealPlugin_cam_keys_3),
                       `CAM_ENTRY(2, KeySealPlugin_cam_valid_2, KeySealPlugin_cam_keys_2),
                       `CAM_ENTRY(1, KeySealPlugin_cam_valid_1, KeySealPlugin_cam_keys_1),
                       `CAM_ENTRY(0, KeySealPlugin_cam_valid_0, KeySealPlugin_cam_keys_0)})

wire [3:0] spec_has_key, spec_holds_pc;
generate for (genvar i = 0; i < 4; i = i + 1) begin : spec_entries
  wire [70:0] entry = spec_cam[71*i+:71];
  assign spec_has_key[i] = entry[70] && entry[69:60] == spec_key;
  assign spec_holds_pc[i] = entry[59:30] <= spec_pc[31:2] && spec_pc[31:2] < entry[29:0];
end endgenerate

// Software must not load a key twice.
wire spec_key_is_loaded_once = (spec_has_key & (spec_has_key - 4'd1)) == 0;

`RULE(rule_seals,
      spec_arrived && spec_may_name_key && spec_meets_seal && spec_key_is_loaded_once && spec_pc[1:0] == 0,
      spec_runs, |(spec_has_key & spec_holds_pc))

`PAST(1, spec_thread_changed, probe_csrWrite && probe_csrWrite_number == `CSR_SKEYROWS)
`RULE(rule_new_thread_empties_cam, spec_thread_changed,
      {KeySealPlugin_cam_valid_0, KeySealPlugin_cam_valid_1,
       KeySealPlugin_cam_valid_2, KeySealPlugin_cam_valid_3}, 0)
