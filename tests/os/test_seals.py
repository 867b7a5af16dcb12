"""A seal holds against each route to its key's pages and rights."""

import pytest

from tests.os.cases import assert_passes, cases_of

PAGE_GUARDS = {
    "retag": ["sealed-domain"],
    "discard": ["sealed-pages-not-discarded"],
    "free_the_key": ["sealed-key-not-freed"],
    "write_through_proc": ["sealed-pages-not-pinned"],
    "add_pages": ["sealed-pages"],
    "grow": ["sealed-pages-not-remapped"],
    "memory_with_another_way_in": ["only-private-memory-is-sealed", "only-private-memory-joins"],
}
RIGHTS_GUARDS = {
    "only_trusted_code_opens_the_key": ["seals-loaded"],
    "seal_again_with_a_wider_range": ["rights-sealed-once"],
    "ranges_that_are_not_fixed_code": ["trusted-code-is-read-only"],
    "make_trusted_code_writable": ["trusted-code-stays"],
    "write_trusted_code_through_proc": ["trusted-code-not-poked"],
    "steer_with_a_debugger": ["sealed-rights-not-debugged"],
    "a_thread_that_had_it_open": ["seal-restricts-other-threads"],
    "edit_the_signal_frame": ["frame-cannot-open-sealed-keys"],
    "a_signal_while_it_is_open": ["signal-closes-sealed-keys"],
    "resume_elsewhere_with_it_open": ["reopened-only-for-same-registers"],
    "replay_a_frame": ["reopened-only-once"],
    "a_record_from_before_the_seal": ["seal-restricts-records"],
}


@pytest.mark.parametrize(
    "case", cases_of("seals.c", PAGE_GUARDS, without=["the_programs_own_data"])
)
def test_sealed_pages(boot_guest, program, case):
    assert_passes(boot_guest("ptstore,sealpk"), program("seals.c"), case)


@pytest.mark.parametrize("case", cases_of("sealed_rights.c", RIGHTS_GUARDS))
def test_sealed_rights(boot_guest, program, case):
    assert_passes(boot_guest("ptstore,sealpk"), program("sealed_rights.c"), case)


def test_not_even_root_can_write_the_file_behind_sealed_data(boot_guest, program):
    assert_passes(boot_guest("ptstore,sealpk"), program("seals.c"), "the_programs_own_data", uid=0)


def test_seals_need_no_defense_to_be_on(boot_guest, program):
    assert_passes(boot_guest("none"), program("seals.c"), "retag")
