"""`vexlab lab plot`: a histogram of the numbers that a student's attack prints."""

from argparse import Namespace

from vexlab.base import plots, progress
from vexlab.base.errors import LabError
from vexlab.base.user_files import require_writable, write_user_file
from vexlab.cli.lab_checks import chosen_tasks
from vexlab.judge.trial_record import MAX_OUTPUT_CHARACTERS
from vexlab.labs import checking, feedback
from vexlab.labs.histograms import MAX_SERIES, as_text, series_in


def plot_command(options: Namespace) -> int:
    workspace, tasks = chosen_tasks(options)
    task = next((task for task in tasks if task.kind == "attack"), None)
    if task is None:
        raise LabError("Only an attack prints numbers to plot.", "Name a task that is an attack.")
    if options.output:
        if options.output.suffix.lower() != ".svg":
            raise LabError(
                f"A plot is an SVG file, and {options.output} is not.", "End it in .svg."
            )
        require_writable(options.output)
    result = checking.check_task(task, workspace.work_on(task), checking.PRACTICE_SEEDS[:1])
    if not result.verdicts:
        raise LabError(feedback.task_as_text(result), "Then plot again.")
    output = result.verdicts[0]["evidence"]["output"]
    series = series_in(output)
    if not 0 < len(series) <= MAX_SERIES:
        raise LabError(
            f"{task.file} printed numbers under {len(series)} labels, and a plot has 1 to "
            f"{MAX_SERIES}.",
            'Print lines such as "plot cached 7", and call fflush(stdout) before you answer.',
        )
    if len(output) == MAX_OUTPUT_CHARACTERS:
        progress.say(f"only the first {MAX_OUTPUT_CHARACTERS:,} characters of the output are drawn")
    print("\n".join(as_text(series)))
    if options.output:
        write_user_file(options.output, plots.histograms(series, "cycles", "times seen").encode())
        progress.say(f"wrote {options.output}")
    return 0
