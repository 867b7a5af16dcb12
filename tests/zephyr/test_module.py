"""What can be checked of os/zephyr without Zephyr: each file parses, and they agree."""

import re
import subprocess

import kconfiglib
import pytest
import yaml
from west.manifest import Manifest

from vexlab import api
from vexlab.base.paths import SOURCES
from vexlab.build import bare_programs
from vexlab.model import attacks
from vexlab.model.defenses import Defenses
from vexlab.sim.elf import Executable
from vexlab.systems import matrix
from vexlab.systems.mcu import recipes
from vexlab.systems.mcu.system import MCU
from vexlab.systems.mcu.zephyr.system import ZEPHYR

MODULE = SOURCES / "os/zephyr"
SAMPLE = MODULE / "samples/attacks"
# Zephyr's own symbols that the module depends on. Here they are free inputs, with no meaning.
INPUTS = (
    *("SOC_LITEX_VEXRISCV", "RISCV_PMP", "USERSPACE", "HW_STACK_PROTECTION", "WATCHDOG"),
    *("DT_HAS_VEXLAB_WATCHDOG_ENABLED", "TOOLCHAIN_SUPPORTS_THREAD_LOCAL_STORAGE"),
)
ON_ZEPHYR = [attack for attack in attacks.all_attacks().values() if attack.target == "zephyr"]


@pytest.fixture
def config(tmp_path, monkeypatch):
    declarations = (f'config {name}\n\tbool "input"\n' for name in INPUTS)
    (tmp_path / "Kconfig.zephyr").write_text(f'{"".join(declarations)}source "{MODULE}/Kconfig"\n')
    monkeypatch.setenv("srctree", str(tmp_path))
    monkeypatch.setenv("KCONFIG_WARN_UNDEF", "y")
    config = kconfiglib.Kconfig(str(SAMPLE / "Kconfig"), warn_to_stderr=False)
    for name in ("SOC_LITEX_VEXRISCV", "VEXLAB"):
        config.syms[name].set_value("y")
    return config


def test_kconfig_parses_and_defines_what_the_sources_use(config):
    assert config.warnings == []
    assert config.syms["VEXLAB_KEYS"].str_value == "y"
    text = "".join(path.read_text() for path in MODULE.rglob("*") if path.is_file())
    used = set(re.findall(r"CONFIG_((?:VEXLAB|SAMPLE)\w*)", text))
    assert used
    assert used <= {symbol.name for symbol in config.unique_defined_syms}


def test_one_setting_is_enough_and_none_turns_the_keys_off(config):
    config.syms["VEXLAB_KEYS"].set_value("n")
    for name in ("RISCV_PMP", "USERSPACE", "HW_STACK_PROTECTION", "VEXLAB_KEYS"):
        assert config.syms[name].str_value == "y"


def test_the_build_finds_every_function_that_is_wrapped():
    """It reads each name from the first line of a definition, in the files that it lists."""
    listed = set(re.findall(r"src/\w+\.c", (MODULE / "CMakeLists.txt").read_text()))
    assert listed == {f"src/{path.name}" for path in MODULE.glob("src/*.c")}
    text = "".join((MODULE / name).read_text() for name in listed)
    wrapped = re.findall(r"^WRAP\([^,\n]*, ([a-z_]+),", text, re.MULTILINE)
    assert len(wrapped) == text.count("WRAP(") > 10
    assert set(re.findall(r"REAL\((\w+)\)", text)) <= set(wrapped)


@pytest.mark.parametrize("attack", ON_ZEPHYR, ids=lambda attack: attack.name)
def test_an_attack_compiles_without_zephyr_and_then_asks_for_it(cli, attack, monkeypatch):
    monkeypatch.delenv("ZEPHYR_BASE", raising=False)
    result = cli("attack", attack.name)
    assert (result.returncode, "ZEPHYR_BASE is not set" in result.err) == (2, True)
    assert Executable(ZEPHYR.reference_file(attack, Defenses()), 1 << 20).entry >> 16 == 0x4040


def test_the_matrix_has_those_attacks_when_a_tree_is_named(cli, monkeypatch, tmp_path):
    def in_the_matrix():
        names = {case.attack.name for case in matrix.matchups()}
        assert names == set(api.attack_names())
        return [attack for attack in ON_ZEPHYR if attack.name in names]

    monkeypatch.delenv("ZEPHYR_BASE", raising=False)
    assert in_the_matrix() == []
    monkeypatch.setenv("ZEPHYR_BASE", str(tmp_path))
    assert len(in_the_matrix()) == 4
    assert "not a Zephyr tree" in cli("attack", "zephyr-reuse").err


def test_the_other_guests_files_are_refused(cli):
    assert "nor its guest" in cli("attack", "zephyr-tamper", "--image", recipes.service_image()).err
    attack = ZEPHYR.reference_file(ON_ZEPHYR[0], Defenses())
    assert "outside its own memory" in cli("attack", "mcu-tamper", "--image", attack).err


def test_the_manifest_pins_a_release_of_3_7():
    manifest = Manifest.from_data((MODULE / "west.yml").read_text())
    (zephyr,) = manifest.get_projects(["zephyr"])
    assert re.fullmatch(r"v3\.7\.\d+", zephyr.revision)


def test_module_yml_names_what_is_there():
    module = yaml.safe_load((MODULE / "zephyr/module.yml").read_text())
    assert (MODULE / module["build"]["cmake"] / "CMakeLists.txt").is_file()
    assert (MODULE / module["build"]["kconfig"]).is_file()
    for described in (MODULE / module["samples"][0]).glob("*/sample.yaml"):
        assert yaml.safe_load(described.read_text())["tests"]
    snippet = MODULE / module["build"]["settings"]["snippet_root"] / "snippets/vexlab"
    files = yaml.safe_load((snippet / "snippet.yml").read_text())["append"].values()
    assert [(snippet / name).is_file() for name in files] == [True, True]


def test_the_sample_lists_every_attack_and_real_files():
    text = (SAMPLE / "CMakeLists.txt").read_text()
    ours = {attack.name for attack in attacks.all_attacks().values() if attack.target == "mcu"}
    assert set(re.search(r"foreach\(attack (.*)\)", text)[1].split()) == ours
    shared = {path.name for path in (SOURCES / "firmware/mcu/guest").glob("*.[cS]")}
    assert set(re.findall(r"\$\{guest\}/(\S+)", text)) == shared - {"on_threads.c", "request.c"}


def test_the_set_up_script_parses():
    assert subprocess.run(["sh", "-n", MODULE / "test.sh"], check=False).returncode == 0


def test_the_shared_sources_work_as_zephyr_compiles_them(tmp_path):
    """For size, as C99, with no atomics, and with all four attacks in one image."""
    options = [
        *recipes.attack_options(),
        "-Os",
        "-std=c99",
        "-march=rv32im_zicsr_zifencei",
        "-Werror",
    ]
    ours = [attack for attack in attacks.all_attacks().values() if attack.target == "mcu"]
    parts = [*sorted(recipes.FIRMWARE.glob("*/*.[cS]")), recipes.ATTACK_LIBRARY / "lab.c"]
    for attack in ours:
        parts.append(tmp_path / f"{attack.name}.o")
        renamed = f"-Dmain=attack_{attack.name.replace('-', '_')}"
        compiling = [renamed, "-c", attack.folder / "attack.c", "-o", parts[-1]]
        subprocess.run([bare_programs.COMPILER, *options, *compiling], check=True)
    image = tmp_path / "image.elf"
    linking = ["-nostdlib", "-T", recipes.THREADS / "image.ld", *parts, "-o", image]
    subprocess.run([bare_programs.COMPILER, *options, *linking], check=True)

    for attack in ours:
        (defense,) = attack.stops
        open_run, defended = (
            MCU.judge(attack, image.read_bytes(), Defenses.parse(against), seed=2)
            for against in ("none", defense)
        )
        assert (open_run.outcome, defended.blocked_by) == ("succeeded", defense)
