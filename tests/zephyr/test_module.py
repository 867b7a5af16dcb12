"""What can be checked of os/zephyr without Zephyr: each file parses, and they agree."""

import re
import subprocess

import kconfiglib
import pytest
import yaml
from west.manifest import Manifest

from vexlab.base.paths import SOURCES
from vexlab.build import bare_programs
from vexlab.model import attacks
from vexlab.model.defenses import Defenses
from vexlab.systems.mcu import recipes
from vexlab.systems.mcu.system import MCU

MODULE = SOURCES / "os/zephyr"
SAMPLE = MODULE / "samples/attacks"
# Zephyr's own symbols that the module depends on. Here they are free inputs, with no meaning.
INPUTS = {
    "SOC_LITEX_VEXRISCV": "y",
    "RISCV_PMP": "y",
    "PMP_SLOTS": "8",
    "PMP_STACK_GUARD": "n",
    "SMP": "n",
    "USERSPACE": "y",
    "TRACING_USER": "y",
}


@pytest.fixture
def config(tmp_path, monkeypatch):
    declarations = (
        f'config {name}\n\t{"int" if value.isdigit() else "bool"} "input"\n'
        for name, value in INPUTS.items()
    )
    (tmp_path / "Kconfig.zephyr").write_text(f'{"".join(declarations)}source "{MODULE}/Kconfig"\n')
    monkeypatch.setenv("srctree", str(tmp_path))
    monkeypatch.setenv("KCONFIG_WARN_UNDEF", "y")
    config = kconfiglib.Kconfig(str(SAMPLE / "Kconfig"), warn_to_stderr=False)
    for name, value in (INPUTS | {"VEXLAB": "y"}).items():
        config.syms[name].set_value(value)
    return config


def test_kconfig_parses_and_defines_what_the_sources_use(config):
    assert config.warnings == []
    assert config.syms["VEXLAB_KEYS"].str_value == "y"
    text = "".join(path.read_text() for path in MODULE.rglob("*") if path.is_file())
    used = set(re.findall(r"CONFIG_((?:VEXLAB|SAMPLE)\w*)", text))
    assert used
    assert used <= {symbol.name for symbol in config.unique_defined_syms}


@pytest.mark.parametrize(("name", "value"), [("PMP_STACK_GUARD", "y"), ("PMP_SLOTS", "16")])
def test_zephyr_may_not_cover_or_take_the_librarys_entries(config, name, value):
    config.syms[name].set_value(value)
    assert config.syms["VEXLAB"].str_value == "n"


def test_the_manifest_pins_a_release_of_3_7():
    manifest = Manifest.from_data((MODULE / "west.yml").read_text())
    (zephyr,) = manifest.get_projects(["zephyr"])
    assert re.fullmatch(r"v3\.7\.\d+", zephyr.revision)


def test_module_yml_names_what_is_there():
    module = yaml.safe_load((MODULE / "zephyr/module.yml").read_text())
    assert (MODULE / module["build"]["cmake"] / "CMakeLists.txt").is_file()
    assert (MODULE / module["build"]["kconfig"]).is_file()
    (described,) = (MODULE / module["samples"][0]).glob("*/sample.yaml")
    assert yaml.safe_load(described.read_text())["common"]["platform_allow"] == ["litex_vexriscv"]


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
