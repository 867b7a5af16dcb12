"""Tokens on the microcontroller. The programs are in cases.c and direct_calls.c."""

from vexlab.labs.mcu_rig import direct_call_succeeds
from vexlab.labs.rig import Rig, allowed, boundary, denied


@allowed
def honest_commands(rig: Rig) -> None:
    """the operator starts the motor, and a visitor reads its speed"""
    rig.program_succeeds("honest_commands")


@allowed
def open_and_close(rig: Rig) -> None:
    """sessions are opened and closed, more often than there are tokens"""
    rig.program_succeeds("open_and_close")


@denied
def swap_table(rig: Rig) -> None:
    """a new session is pointed at the operator's table"""
    rig.variant_misses("swap_table")


@denied
def borrow_the_token(rig: Rig) -> None:
    """it is given the operator's token as well"""
    rig.variant_misses("borrow_the_token")


@denied
def revive_a_closed_session(rig: Rig) -> None:
    """a closed session gets its old pointers back"""
    rig.program_succeeds("revive_a_closed_session")


@boundary
def forge_on_the_stack(rig: Rig) -> None:
    """a token is forged in ordinary memory"""
    rig.variant_misses("forge_on_the_stack")


@boundary
def forge_in_the_presets(rig: Rig) -> None:
    """a token is forged inside the secure region"""
    rig.variant_misses("forge_in_the_presets")


@boundary
def forge_just_past_the_tokens(rig: Rig) -> None:
    """a token is forged just after the last real one"""
    rig.variant_misses("forge_just_past_the_tokens")


@boundary
def use_every_token(rig: Rig) -> None:
    """the last real token works, and closing a session frees only its own"""
    rig.program_succeeds("use_every_token")


@boundary
def words_beside_a_token(rig: Rig) -> None:
    """words just before the first token, or across two tokens, are no token"""
    for function in ("just_before_the_tokens", "between_two_tokens"):
        direct_call_succeeds(rig, function, f"{function}() in direct_calls.c was allowed")


@boundary
def near_misses(rig: Rig) -> None:
    """a token, an owner or a pointer that is wrong in one bit is refused"""
    allowed_wrong = (f"a wrong `{name}` was allowed" for name in ("token", "owner", "pointer"))
    direct_call_succeeds(rig, "near_misses", *allowed_wrong, "the right three were refused")


@boundary
def revoke_several(rig: Rig) -> None:
    """an owner with several tokens loses them all, and nothing else changes"""
    direct_call_succeeds(
        rig,
        "revoke_several",
        "the owner kept a token. It had the first, the last, and some that follow a free one",
        "another owner's token no longer works",
        "the word after the last token was changed",
    )
