// What every rule builds on. These files are included at the end of the generated module VexRiscv.
//
// A proof starts from any state whatever, runs a few cycles, and checks its rule in the last. The
// subject is the instruction that is then in the memory stage. It was in decode two cycles before,
// so its control signals come from the core's own decoder.
//
// Our names begin with spec_, which keeps them apart from the core's.

// NAME is what NOW was one cycle ago.
`define PAST(WIDTH, NAME, NOW) reg [WIDTH-1:0] NAME; always @(posedge clk) NAME <= NOW;

// Whenever PREMISE holds, the core's answer GOT must be WANTED.
`define RULE(HOLDS, PREMISE, GOT, WANTED) wire HOLDS = !(PREMISE) || (GOT) == (WANTED);

localparam spec_U = 2'd0, spec_S = 2'd1, spec_M = 2'd3;

wire [1:0] spec_mode = CsrPlugin_privilege;
`ifdef HAS_MMU
wire spec_modes_exist = spec_mode != 2 && CsrPlugin_mstatus_MPP != 2;
`else
wire spec_modes_exist = ^spec_mode == 0 && ^CsrPlugin_mstatus_MPP == 0;
`endif

// The subject as it entered the pipeline.
`PAST(97, spec_in_execute, {decode_LEGAL_INSTRUCTION, decode_INSTRUCTION, decode_PC, decode_RS1})
`PAST(97, spec_in_memory, spec_in_execute)
wire spec_decodes = spec_in_memory[96];
wire [31:0] spec_instruction = spec_in_memory[95:64];
wire [31:0] spec_pc = spec_in_memory[63:32];
wire [31:0] spec_rs1 = spec_in_memory[31:0];

// A transient window ends by making an instruction illegal, and that trap is then squashed.
`ifdef HAS_MMU
wire spec_is_transient = TransientPlugin_open;
`else
wire spec_is_transient = 0;
`endif

// It is on the true path, has moved on in each cycle, and the mode has not changed under it.
`PAST(2, spec_last_mode, spec_mode)
`PAST(1, spec_left_decode, decode_arbitration_isValid && !spec_is_transient && !execute_arbitration_isStuck)
`PAST(1, spec_left_execute, spec_left_decode && spec_mode == spec_last_mode
                            && execute_arbitration_isValid && !memory_arbitration_isStuck)
wire spec_arrived = spec_left_execute && spec_mode == spec_last_mode && spec_modes_exist
                    && memory_arbitration_isValid;

// Any of the three stages may make it illegal.
`PAST(1, spec_illegal_in_decode, decodeExceptionPort_valid)
`PAST(1, spec_was_illegal_in_decode, spec_illegal_in_decode)
`PAST(1, spec_illegal_before, spec_illegal_in_decode || CsrPlugin_selfException_valid)
wire spec_runs = !spec_illegal_before && !KeyPlugin_illegal_valid;

wire [6:0] spec_opcode = spec_instruction[6:0];
wire [2:0] spec_funct3 = spec_instruction[14:12];
wire [4:0] spec_funct5 = spec_instruction[31:27];

wire spec_is_load = spec_opcode == 7'h03 && spec_funct3 != 3 && spec_funct3 < 6;
wire spec_is_store = spec_opcode == 7'h23 && spec_funct3 < 3;
wire spec_is_atomic = spec_opcode == 7'h2f && spec_funct3 == 2;
wire spec_is_lr = spec_is_atomic && spec_funct5 == 2 && spec_instruction[24:20] == 0;
wire spec_is_sc = spec_is_atomic && spec_funct5 == 3;
wire spec_is_amo = spec_is_atomic && (spec_funct5 == 1 || spec_funct5[1:0] == 0);
wire spec_is_lw_pt = spec_opcode == `LW_PT_OPCODE && spec_funct3 == `LW_PT_FUNCT3;
wire spec_is_sw_pt = spec_opcode == `SW_PT_OPCODE && spec_funct3 == `SW_PT_FUNCT3;

wire spec_reads = spec_is_load || spec_is_lr || spec_is_amo || spec_is_lw_pt;
wire spec_writes = spec_is_store || spec_is_sc || spec_is_amo || spec_is_sw_pt;
wire spec_is_table_access = spec_is_lw_pt || spec_is_sw_pt;

// MPRV lowers the mode of M-mode's loads and stores.
wire [1:0] spec_data_mode = mprv && spec_mode == spec_M ? CsrPlugin_mstatus_MPP : spec_mode;

// The access goes no further: it faults, or it is tried again after a miss.
wire spec_data_stops = DBusCachedPlugin_mmuBus_rsp_exception || DBusCachedPlugin_mmuBus_rsp_refilling;
wire spec_fetch_stops = IBusCachedPlugin_mmuBus_rsp_exception || IBusCachedPlugin_mmuBus_rsp_refilling;
