"""The tool's table of contents. `--help` shows it without loading any command's code."""

# Each file of this package that has commands, with the summary of each of them.
GROUPS = {
    "setting_up": {
        "doctor": "name what this machine is missing",
        "setup": "install what this machine is missing",
        "cache": "show or prune the build cache",
        "pack": "write the tools and the built system as one archive",
    },
    "building": {
        "build": "build for the simulator or an FPGA board",
        "send": "send a program to a board that is running Linux",
    },
    "running": {
        "shell": "open the guest's console",
        "run": "run a program in the guest as uid 1000",
    },
    "looking": {
        "walk": "walk the tables for an address",
        "offsets": "print the kernel's addresses and offsets",
    },
    "attacking": {
        "demo": "run the headline attacks without and with their defense",
        "attack": "judge an attack",
        "matrix": "run every attack against every defense",
    },
    "extending": {
        "new": "start a defense or an attack of your own",
        "source": "print a file of Linux, as your patches will meet it",
    },
    "benchmarks": {
        "bench": "measure cycles, area and simulator speed",
        "compare": "write the page that sets defenses side by side",
    },
    "labs": {"lab": "take a lab"},
    "serving": {"serve": "show the labs in a browser, to you or to a class"},
    "courses": {
        "export": "write a course's bundles and hosted graders",
        "grade": "grade a class's submissions for one lab",
    },
}
