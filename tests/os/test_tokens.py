"""Tokens over a task's life. tests/exploits has the attacks on them."""

import struct
from typing import NamedTuple

import pytest

from vexlab.model.riscv import Csr, Pte, Register
from vexlab.sim.events import Kind

LIMIT = 20_000_000
TOKEN_COUNT = 1024


class Token(NamedTuple):
    owner: int
    root: int
    new_root: int
    next_free: int


def tokens_in(running):
    start = running.physical(running.symbols["tokens"])
    return list(
        map(Token._make, struct.iter_unpack("<4I", running.machine.read(start, 16 * TOKEN_COUNT)))
    )


def tokens_at(running, program, corner):
    seen = []
    running.write_output = lambda _channel, _data: seen.extend(tokens_in(running))
    assert running.run_program(program("token_life.c"), [corner], limit=LIMIT).status == 0
    assert len(seen) == TOKEN_COUNT
    return seen


def caller_of_alarm(running, program, *arguments):
    callers = []
    alarm = running.symbols["token_alarm"]
    running.machine.watch(
        Kind.RETIRE, lambda _: callers.append(running.machine.register(Register.RA)), pc=alarm
    )
    running.run_program(program("token_life.c"), arguments, limit=LIMIT)
    assert len(callers) == 1
    return running.symbols.describe(callers[0] - 4)[1]


@pytest.mark.guards("token-new-root-used-once")
def test_tokens_after_a_fork(boot_guest, program):
    tokens = tokens_at(boot_guest("tokens"), program, "after_fork")
    roots = [token.root for token in tokens if token.root]
    assert len(roots) == len(set(roots)) == 3, "/init, the program and its child"
    assert any(token.owner and not token.root for token in tokens), "kernel threads"
    assert not any(token.new_root for token in tokens)
    assert not any(word & Pte.V for token in tokens for word in token)


@pytest.mark.guards("token-forgets-freed-root")
def test_a_failed_exec_leaves_no_claim_on_its_root(boot_guest, program):
    assert not any(
        token.new_root for token in tokens_at(boot_guest("tokens"), program, "after_failed_exec")
    )


@pytest.mark.guards("token-found-without-pointer")
def test_a_token_dies_with_its_task_even_if_the_pointer_is_gone(boot_guest, program):
    result = boot_guest("tokens").run_program(
        program("token_life.c"), ["hide_a_dead_tasks_token"], limit=LIMIT
    )
    assert (result.status, result.stderr) == (0, b"")


@pytest.mark.guards("token-fork-made-a-root")
def test_a_process_cannot_fork_a_task_without_a_root(boot_guest, program):
    assert caller_of_alarm(boot_guest("tokens"), program, "fork_without_an_mm").startswith(
        "token_fork()"
    )


@pytest.mark.guards("token-borrows-real-root")
def test_a_kernel_thread_loads_only_some_tasks_root(boot_guest, program):
    running = boot_guest("tokens")
    kthreadd = hex(running.symbols["kthreadd_task"])
    assert caller_of_alarm(running, program, "misdirect", kthreadd).startswith(
        "token_check_switch()"
    )


def test_a_check_comes_before_every_write_of_satp(boot_guest):
    running = boot_guest("tokens")
    order = []
    running.machine.watch(
        Kind.RETIRE, lambda _: order.append("check"), pc=running.symbols["token_check_switch"]
    )
    running.machine.watch(Kind.CSR_WRITE, lambda _: order.append("write"), number=Csr.SATP)
    assert running.run(["sh", "-c", "echo a | cat | cat"], limit=LIMIT).status == 0

    writes = [index for index, event in enumerate(order) if event == "write"]
    assert len(writes) > 5
    assert all(index > 0 and order[index - 1] == "check" for index in writes)
