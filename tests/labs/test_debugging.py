"""A student finds a bug in their own work from the workspace alone, as docs/debugging.md says."""

import json
import re
import shutil

import pytest

from tests.debuggers import debugged, session
from tests.labs.work import edited
from tests.terminals import ENVIRONMENT, ROOT
from tests.vexlab.test_seeing import values_in
from vexlab.labs import catalog
from vexlab.labs.starters import REGION


@pytest.fixture
def workspace(cli, tmp_path):
    """Starts a lab with a mistake or an edit in its defense, or else with the starter."""

    def start(lab, change=None):
        folder, task = tmp_path / "my lab", catalog.find(lab).tasks[-1]
        assert cli("lab", "start", lab, folder).returncode == 0
        if change:
            edit = next((one.edit for one in task.mistakes if one.name == change), change)
            (folder / task.file).write_text(edited(task, edit))

        def vexlab(*arguments):
            result = cli(*arguments, cwd=folder, env=ENVIRONMENT)
            assert f"{ROOT}/labs" not in result.out + result.err
            return result

        vexlab.folder = folder
        return vexlab

    return start


def test_a_bug_in_a_kernel_task_is_found(workspace):
    vexlab = workspace("reuse", "any-token-will-do")
    case = ("lab", "check", "--case", "lend_our_token")
    result = vexlab(*case, "--report", "case.html", "--require-full-marks")
    assert result.returncode == 1
    file, line = re.search(r"at (reading/\S+):(\d+)", result.out).groups()
    assert "def lend_our_token" in (vexlab.folder / file).read_text().splitlines()[int(line)]
    assert "is the victim&#39;s word" in (vexlab.folder / "case.html").read_text()

    with debugged(*case, cwd=vexlab.folder) as (tool, gdb):
        seen = session(
            gdb,
            *("break lend_our_token", "continue", "list", "delete", "continue"),
            *("break token_check_switch", "reverse-continue", "list token_of"),
            *("who-wrote &task->thread.token", "backtrace 2"),
        )
        assert tool.wait(600) == 0
    assert re.search(r"lend_our_token \(\) at cases.c", seen)
    assert re.search(r"token_check_switch \(task=.* at tokens.c", seen)
    assert "require(token_get(token, owner)," in seen
    assert re.search(r"last written in S-mode.*\n  in lab_poke", seen)

    own = vexlab("attack", "--workspace", "pt-reuse")
    assert "using your tokens.c, with defenses: tokens" in own.err
    assert re.search(r"(?s)blocked by tokens.*\(\), tokens.c:\d+", own.out)
    assert "is physical" in vexlab("walk", "token_check_switch", "--workspace").out


def test_a_kernel_that_does_not_boot_can_be_debugged(workspace):
    vexlab = workspace("reuse", "checks-the-wrong-task")
    with debugged("lab", "check", "defense", cwd=vexlab.folder) as (tool, gdb):
        seen = session(gdb, "break token_alarm", "continue", "backtrace")
        assert "no longer boots" in tool.stdout.read()
    assert "Booting Linux (your kernel, with tokens.c)" in tool.said
    assert re.search(r"(?s)token_alarm .* at tokens.c.*context_switch", seen)


def test_a_bug_in_a_core_task_is_found(workspace):
    vexlab = workspace("tampering", "opens-the-region")
    case = ("lab", "check", "--case", "ordinary_accesses")
    result = vexlab(*case, "--report", "case.html", "--waves", "case.vcd")
    assert "an ordinary store under S,R was allowed" in result.out
    page, waves = ((vexlab.folder / f"case.{kind}").read_text() for kind in ("html", "vcd"))
    assert re.search(r"<code>sw a1,0\(a0\)</code>", page)
    address = re.search(r"store<td><code>(\w+)</code>.*the secure region", page)[1]
    assert int(address, 16) in values_in(waves, "probe_access_physical")
    assert "no run to look into" in vexlab("lab", "check", "--case", "proof", "--gdb").err


def test_shell_and_run_use_the_students_kernel(workspace, cli):
    old = "void token_check_borrow(struct task_struct *task)\n{\n"
    vexlab = workspace("reuse", (old, f'{old}\tpr_info_once("my own kernel\\n");\n'))
    script = b"dmesg | grep -c 'my own k'\n"
    shell = cli("shell", "--root", "--workspace", vexlab.folder, stdin=script)
    assert re.search(r"^1\r?$", shell.out, re.MULTILINE)
    (vexlab.folder / "seven.c").write_text("int main(void) { return 7; }\n")
    assert vexlab("run", "seven.c", "--workspace").returncode == 7
    assert "reference kernel" in vexlab("run", "seven.c").err


def test_run_uses_the_students_runtime(workspace):
    vexlab = workspace("shadow-stack")
    runtime = vexlab.folder / "runtime.c"
    shutil.copy(catalog.find("shadow-stack").tasks[-1].reference, runtime)
    mine = "#include <unistd.h>\n__attribute__((constructor)) static void mine(void)\n"
    mine += '{ write(1, "mine", 4); }\n'
    runtime.write_text(runtime.read_text() + mine)
    (vexlab.folder / "empty.c").write_text("int main(void) { return 0; }\n")
    assert vexlab("run", "empty.c", "--workspace").out == "mine"
    assert "aims at the ward system" in vexlab("attack", "transient-read", "--workspace").err


def test_a_leak_is_named_by_its_symbol_and_address(workspace):
    vexlab = workspace("transient")
    (task,) = json.loads(vexlab("lab", "check", "--case", "stored", "--json").out)["tasks"]
    name, offset, address = re.search(
        r"in (\w+)\+(\w+) \(address (\w+)\)", task["items"][0]["detail"]
    ).groups()
    (fact,) = json.loads(vexlab("offsets", name, "--workspace", "--json").out)
    assert fact["value"] + int(offset, 16) == int(address, 16)


@pytest.mark.parametrize(
    ("attack", "defenses", "lab", "function"),
    [
        ("pt-reuse", "tokens", "reuse", "token_check_switch"),
        ("mcu-reuse", "ptstore", "microcontroller", "mcu_token_alarm"),
        ("transient-read", "ward", "transient", "sys_key_check"),
    ],
)
def test_nothing_in_a_workspace_shows_a_solution(workspace, attack, defenses, lab, function):
    vexlab, tasks = workspace("warmup"), catalog.find(lab).tasks
    with debugged("attack", attack, "--defenses", defenses, cwd=vexlab.folder) as (tool, gdb):
        listings = (
            f"list {name}" for name in ("attack.c:1,400", f"{tasks[1].file}:1,400", function)
        )
        seen = session(gdb, "list main", "info source", *listings, "detach") + tool.stdout.read()
    seen += vexlab("source", "arch/riscv/vexlab/ptstore/tokens.c").out
    assert seen.count(f"a task of the {lab} lab") >= 1
    assert "more recent" not in seen
    given = REGION.sub("", "".join(task.reference.read_text() for task in tasks))
    for task in tasks:
        solution = task.reference.read_text()
        answers = {
            line.strip() for one in REGION.finditer(solution) for line in one[0].splitlines()
        }
        assert not [
            line for line in answers if len(line) > 30 and line not in given and line in seen
        ]
        assert task.source not in seen
    assert "is the solution of a lab" in vexlab("new", "attack", "copy", "--like", attack).err


def test_an_attack_and_a_case_on_the_microcontroller_can_be_looked_into(workspace):
    vexlab = workspace("microcontroller")
    assert "wrote" in vexlab("lab", "check", "attack", "--report", "run.html").err
    with debugged("lab", "check", "defense", cwd=vexlab.folder) as (_tool, gdb):
        seen = session(gdb, "list tokens.c:1,400", "continue", "info registers mcause pmpcfg3")
    starter = (vexlab.folder / "tokens.c").read_text().splitlines()
    assert all(line.strip() in seen for line in starter)
    assert re.search(r"(?s)No more reverse-execution history.*mcause .*pmpcfg3", seen)


def test_wrong_requests_are_refused_before_any_work(workspace):
    vexlab = workspace("reuse")
    for words, said in (
        (("--case", "swap_rot"), "Did you mean swap_root?"),
        (("--case", "defense"), "is a task, and no case"),
        (("--gdb",), "one of these tasks: attack, defense"),
        (("--case", "swap_root", "--report", "tokens.c"), "would be overwritten"),
        (("--case", "swap_root", "--waves", "nowhere/a.vcd"), "folder that exists"),
    ):
        result = vexlab("lab", "check", *words)
        assert (result.returncode, said in result.err) == (2, True), result.err


def test_an_older_workspace_gains_the_cases(workspace):
    vexlab = workspace("transient")
    shutil.rmtree(vexlab.folder / "reading")
    vexlab("lab", "check", "--case", "find")
    assert {file.name for file in (vexlab.folder / "reading").iterdir()} == {
        "cases.c",
        "defense_cases.py",
    }


TYPE_SLIPS = """
    val word = pipeline.decode.input(pipeline.config.INSTRUCTION)
    val flag = False
    when(word(6 downto 0) == 3) { flag := True }
    if (flag) { flag := True }
    flag = True
    flag := false
    val sum = word + 1
"""


USING_B = "\nwhen(b) { pipeline.service(classOf[DecoderService]).forceIllegal() }\n"
VALID = "pipeline.decode.arbitration.isValid"
TYPE_ERRORS = "scala-equality if-on-a-signal scala-assignment scala-boolean bits-or-number"
# Each of these costs a run of the Scala compiler.
OTHER_SLIPS = {
    "scala-boolean": "val b = Bool(); if (pipeline == null) b := true",
    "else-after-when": "val b = False\nwhen(b) { }\nelse { }",
    "other-operator": "val b = U(1) =!= U(2)",
    "latch": f"val b = Bool(); when({VALID}) {{ b := True }}",
    "assignment-overlap": f"val b = Bool(); b := {VALID}; b := !{VALID}",
    "loop-of-wires": f"val b = Bool(); b := b && {VALID}",
}


@pytest.mark.parametrize(
    ("slips", "code"),
    [
        (TYPE_ERRORS, f"{TYPE_SLIPS}val b = flag"),
        ("widths", "val narrow = UInt(2 bits); narrow := U(9, 4 bits); val b = narrow(0)"),
        *(pytest.param(*slip, marks=pytest.mark.full) for slip in OTHER_SLIPS.items()),
    ],
    ids=lambda text: text.split()[0],
)
def test_slips_in_spinalhdl_get_a_likely_cause(workspace, code, slips):
    vexlab = workspace("tampering")
    plugin, mark = (
        vexlab.folder / "SecureRegionPlugin.scala",
        "    // Make both instructions illegal",
    )
    plugin.write_text(plugin.read_text().replace(mark, code + USING_B + mark))
    (task,) = json.loads(vexlab("lab", "check", "defense", "--json").out)["tasks"]
    assert set(task["mistakes"]) == set(slips.split()), task["trouble"]
