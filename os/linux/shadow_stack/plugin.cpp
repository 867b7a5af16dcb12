// SPDX-License-Identifier: MIT
/*
 * A GCC pass that gives a shadow stack to every function that saves its return address.
 *
 * It runs once prologues and epilogues exist, so it sees each save and restore of ra exactly as the
 * function will make it, after inlining, shrink-wrapping and tail calls. A save is followed by a
 * push. A restore reads the shadow stack instead, so the copy on the stack is never used.
 *
 * gp points just past the newest entry. push.h has the code of a push in each form.
 */

#include <gcc-plugin.h>

#include <context.h>
#include <function.h>
#include <memmodel.h>
#include <plugin-version.h>
#include <rtl.h>
#include <emit-rtl.h>
#include <backend.h>
#include <df.h>
#include <tree-pass.h>

#include "push.h"

int plugin_is_GPL_compatible;

namespace
{

constexpr unsigned int kGlobalPointer = 3;

bool is_return_address(rtx operand)
{
	return REG_P(operand) && REGNO(operand) == RETURN_ADDR_REGNUM;
}

/* No later pass moves an instruction across assembly that has no operands. */
void emit_assembly_after(const char *text, rtx_insn *instruction)
{
	rtx assembly = gen_rtx_ASM_INPUT_loc(VOIDmode, text, BUILTINS_LOCATION);

	MEM_VOLATILE_P(assembly) = 1;
	emit_insn_after(assembly, instruction);
}

rtx newest_entry()
{
	rtx top = gen_rtx_REG(Pmode, kGlobalPointer);
	rtx entry = gen_rtx_MEM(Pmode, plus_constant(Pmode, top, -UNITS_PER_WORD));

	MEM_VOLATILE_P(entry) = 1;
	return entry;
}

const pass_data description = {
	RTL_PASS, "shadow_stack", OPTGROUP_NONE, TV_NONE, PROP_rtl, 0, 0, 0, 0,
};

struct ShadowStackPass : rtl_opt_pass {
	ShadowStackPass() : rtl_opt_pass(description, g)
	{
	}

	unsigned int execute(function *) override
	{
		for (rtx_insn *next = get_insns(); next; next = NEXT_INSN(next)) {
			/* ra is also an ordinary register, and its other loads and stores stay. */
			if (!NONJUMP_INSN_P(next) || !RTX_FRAME_RELATED_P(next))
				continue;
			rtx move = single_set(next);

			if (move && is_return_address(SET_SRC(move)) && MEM_P(SET_DEST(move))) {
				emit_assembly_after(PUSH, next);
			} else if (move && is_return_address(SET_DEST(move)) &&
				   MEM_P(SET_SRC(move))) {
				SET_SRC(move) = newest_entry();
				INSN_CODE(next) = -1;
				df_insn_rescan(next);
				emit_assembly_after("addi gp, gp, -4", next);
			}
		}
		return 0;
	}
};

} // namespace

int plugin_init(plugin_name_args *plugin, plugin_gcc_version *version)
{
	if (!plugin_default_version_check(version, &gcc_version))
		return 1;

	register_pass_info place = { new ShadowStackPass, "pro_and_epilogue", 1,
				     PASS_POS_INSERT_AFTER };
	register_callback(plugin->base_name, PLUGIN_PASS_MANAGER_SETUP, nullptr, &place);
	return 0;
}
