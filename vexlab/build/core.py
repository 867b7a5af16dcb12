"""The core: VexRiscv and our plugins, compiled and elaborated into Verilog."""

import re
import shutil
from collections.abc import Iterable, Iterator, Sequence
from importlib import metadata
from pathlib import Path

import pythondata_cpu_vexriscv

from vexlab.base import prebuilt
from vexlab.base.errors import LabError
from vexlab.base.paths import SOURCES
from vexlab.build import headers
from vexlab.build.cache import Job, Tool, apply_patches, artifact, digest, files_under
from vexlab.model.defense_folders import DefenseFolder

CORES = SOURCES / "cores"
# A server compiles in a tree that has these in place of the solved plugins' sources.
SHIPPED_CLASSES = "plugin-classes"
VEXRISCV = Path(pythondata_cpu_vexriscv.data_location) / "ext/VexRiscv"

# Upstream's demos and test benches need libraries that the core does not.
_UNUSED = ("demo", "test", "TestsWorkspace.scala", "VexRiscvBmbGenerator.scala", "YamlPlugin.scala")
_COPY_JARS = "org.apache.maven.plugins:maven-dependency-plugin:3.6.1:copy-dependencies"
# These runs are too short for the optimising compiler or a parallel collector to pay off, and a
# fifth of each would go to verifying classes that we have pinned or compiled.
_JAVA = (
    *("java", "-XX:+UseSerialGC", "-XX:TieredStopAtLevel=1", "-Xms128m", "-Xmx1g"),
    *("-XX:+UnlockDiagnosticVMOptions", "-XX:-BytecodeVerificationRemote"),
)
# SpinalHDL's syntax rests on these two language features.
_FEATURES = "-language:postfixOps,reflectiveCalls"
# How the JVM says that a class no longer offers what another was compiled against.
_STALE_CLASS = re.compile(
    r"java\.lang\.(NoSuch\w+|NoClassDefFound|IncompatibleClassChange|AbstractMethod|IllegalAccess"
    r"|Instantiation)Error"
)


def _jars() -> Path:
    def build(job: Job) -> None:
        job.run(
            *("mvn", "--batch-mode", "--strict-checksums", "--file", CORES / "pom.xml", _COPY_JARS),
            *(f"-Dmaven.repo.local={job.work}", f"-DoutputDirectory={job.out}"),
            remedy="Check that this machine can reach its Maven repository, then try again.",
        )

    return artifact("jars", "Fetching SpinalHDL", [CORES / "pom.xml"], build)


def _class_path(*class_folders: Path) -> str:
    return ":".join(map(str, [_jars() / "*", *class_folders]))


def _scalac(job: Job, sources: Iterable[Path], uses: Sequence[Path], *options: str) -> None:
    (plugin,) = _jars().glob("spinalhdl-idsl-plugin*.jar")
    job.run(
        *(*_JAVA, "-cp", _class_path(*uses), "scala.tools.nsc.Main", "-usejavacp"),
        *(f"-Xplugin:{plugin}", *options, "-d", job.out, *sorted(sources)),
    )


def _vexriscv_classes(patches: Path) -> Path:
    def build(job: Job) -> None:
        tree = job.work / "vexriscv"
        shutil.copytree(
            VEXRISCV / "src/main/scala/vexriscv", tree, ignore=shutil.ignore_patterns(*_UNUSED)
        )
        apply_patches(job, patches, job.work)
        _scalac(job, tree.rglob("*.scala"), [], "-nowarn")

    inputs = [_jars(), metadata.version("pythondata-cpu-vexriscv"), patches]
    return artifact("vexriscv", "Compiling VexRiscv", inputs, build)


def _plugin_classes(
    upstream: Path, plugins: Path, strict: bool, added: Sequence[DefenseFolder]
) -> Path:
    encodings = headers.isa_scala(added)
    more = [file for folder in added for file in folder.scala_files]

    def build(job: Job) -> None:
        isa = job.work / "Isa.scala"
        isa.write_text(encodings)
        warnings = ("-deprecation", "-Xlint:unused", "-Xfatal-warnings") if strict else ()
        _scalac(job, [isa, *plugins.glob("*.scala"), *more], [upstream], _FEATURES, *warnings)

    inputs = [upstream, plugins, strict, encodings, *more]
    return artifact("plugins", "Compiling the core's plugins", inputs, build)


def _own_classes(upstream: Path) -> Path:
    if (shipped := SOURCES / prebuilt.PREBUILT / SHIPPED_CLASSES).is_dir():
        return shipped
    # A bundle has starters in place of some plugins, and those leave values unused.
    return _plugin_classes(upstream, CORES / "src", prebuilt.index() is None, ())


def _edited_file(cores: Path) -> Path | None:
    """Finds the one Scala file in which a copy of cores/ differs, if that is all."""
    if digest([cores / "patches"]) != digest([CORES / "patches"]):
        return None
    ours, theirs = files_under(CORES / "src"), files_under(cores / "src")
    if ours.keys() != theirs.keys():
        return None
    edited = [file for name, file in theirs.items() if file.read_bytes() != ours[name].read_bytes()]
    return edited[0] if len(edited) == 1 else None


def _classes_with(upstream: Path, edited: Path) -> Path:
    """Compiles one file, and takes the classes of all the others from our own build."""
    own = _own_classes(upstream)

    def build(job: Job) -> None:
        # A class names its source file. One that the edit has deleted must not live on.
        source = len(edited.name).to_bytes(2, "big") + edited.name.encode()
        for name, file in files_under(own).items():
            if file.suffix == ".class" and source not in file.read_bytes():
                (job.out / name).parent.mkdir(parents=True, exist_ok=True)
                shutil.copyfile(file, job.out / name)
        _scalac(job, [edited], [upstream, job.out], _FEATURES)

    return artifact("plugins", f"Compiling {edited.name}", [own, edited.name, edited], build)


def _class_names(folder: DefenseFolder, classes: Path) -> Iterator[str]:
    """Finds the full name of each plugin that a manifest lists, in whichever package it is."""
    compiled = (file.relative_to(classes).with_suffix("") for file in classes.rglob("*.class"))
    known = sorted(".".join(file.parts) for file in compiled)
    for plugin in folder.plugins:
        matching = [name for name in known if f".{name}".endswith(f".{plugin}")]
        if len(matching) != 1:
            problem = f"{len(matching)} classes are named {plugin}, and one should be"
            raise folder.manifest.error("plugins", problem)
        yield matching[0]


def _generated(upstream: Path, plugins: Path, profile: str, changes: Sequence[str]) -> Path:
    def build(job: Job) -> None:
        job.run(*_JAVA, "-cp", _class_path(upstream, plugins), "vexlab.Generate", profile, *changes)
        # Upstream marks signals for its own test bench, which stops Verilator optimising them.
        text = (job.work / "VexRiscv.v").read_text()
        (job.out / "VexRiscv.v").write_text(text.replace("/* verilator public */", ""))

    inputs = [plugins, profile, *changes, Tool("java")]
    return artifact("core", "Generating the core", inputs, build) / "VexRiscv.v"


def verilog(
    without: Sequence[str] = (),
    cores: Path = CORES,
    profile: str = "linux",
    added: Sequence[DefenseFolder] = (),
) -> Path:
    """Generates the core, less the plugins named in `without`, and with those of `added`."""
    added = [folder for folder in added if folder.plugins]
    if added:
        prebuilt.refuse_in_a_bundle(f"The defense in {added[0].path}")
    upstream = _vexriscv_classes(cores / "patches")
    if not added and digest([cores]) == digest([CORES]):
        return _generated(upstream, _own_classes(upstream), profile, without)
    if not added and (edited := _edited_file(cores)):
        classes = _classes_with(upstream, edited)
        try:
            return _generated(upstream, classes, profile, without)
        except LabError as error:
            # Compiling everything either mends that, or names the line that is now wrong.
            if not _STALE_CLASS.search(error.cause):
                raise
    # Warnings fail only our own code. A changed copy is a student's work in progress, or a mutant.
    plugins = _plugin_classes(upstream, cores / "src", False, added)
    changes = [*without, *(f"+{name}" for one in added for name in _class_names(one, plugins))]
    return _generated(upstream, plugins, profile, changes)


def reference(profile: str = "linux", added: Sequence[DefenseFolder] = ()) -> Path:
    """Gives the whole core of a profile. A bundle has it prebuilt."""
    if any(folder.plugins for folder in added):
        return verilog(profile=profile, added=added)
    return prebuilt.reference(f"core-{profile}.v", lambda: verilog(profile=profile))


def require_toolchain() -> Path:
    """Builds our own plugins' classes, so that any later failure is an edited plugin's."""
    return _own_classes(_vexriscv_classes(CORES / "patches"))
