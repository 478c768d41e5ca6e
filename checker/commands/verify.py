"""`verify`."""

import os
import sys
import time
from collections.abc import Iterator, Sequence
from functools import partial
from pathlib import Path
from typing import Annotated

import typer
lazy from msgspec.structs import replace
lazy from rich.console import Console

from checker.commands.context import AppContext
from checker.commands.parameters import JobsOption, JsonOption, Selection, TimeoutOption
from checker.commands.prompts import confirm_on_terminal
from checker.core.errors import UserError
from checker.core.paths import EXERCISES_DIRECTORY, RUNS_DIRECTORY, STATE_DIRECTORY
from checker.core.text import escape_for_terminal
lazy from checker.catalog import Course, Exercise
lazy from checker.catalog.names import select_exercises
lazy from checker.client.checks import CheckClient
lazy from checker.commands.verify_target import Target
lazy from checker.core.files import require_replaceable, write_output
lazy from checker.core.results import Verdict, get_exit_status
lazy from checker.protocol.checks import CheckRequest
lazy from checker.rendering.figures import render_figure
lazy from checker.rendering.verdict import render_headline
lazy from checker.reports import github, gradescope, summary
lazy from checker.reports.json_output import format_results, stamp_run
lazy from checker.reports.junit import format_junit_xml, is_generated_junit_xml
lazy from checker.tui.console import create_console, print_lines
lazy from checker.tui.progress import show_progress_bar
lazy from checker.workspace.courses import load_workspace_course
lazy from checker.workspace.progress import ProgressStore
lazy from checker.workspace.submissions import SubmissionReader
lazy from checker.workspace.workspace import find_workspace_root


def verify_exercises(
    context: typer.Context,
    names: Selection = None,
    solutions: Annotated[
        bool, typer.Option("--solutions", help="Check the solutions instead.")
    ] = False,
    submission_path: Annotated[
        Path | None,
        typer.Option("--submission", metavar="PATH", help="Check a learner's directory or zip."),
    ] = None,
    started: Annotated[
        bool, typer.Option("--started", help="Skip untouched starters that are not assigned.")
    ] = False,
    as_json: JsonOption = False,
    junit_path: Annotated[
        Path | None, typer.Option("--junit", metavar="FILE", help="Also write JUnit XML.")
    ] = None,
    gradescope_path: Annotated[
        Path | None,
        typer.Option("--gradescope", metavar="FILE", help="Also write Gradescope's results.json."),
    ] = None,
    job_count: JobsOption = None,
    timeout_seconds: TimeoutOption = None,
) -> None:
    """Check many exercises, ignoring stored progress. For CI."""
    app: AppContext = context.obj
    if junit_path:
        require_replaceable(junit_path, is_generated_junit_xml)
    if gradescope_path:
        require_replaceable(gradescope_path, gradescope.is_generated_gradescope_results)
    is_export = bool(as_json or junit_path or gradescope_path)
    target = _open_target(app, submission_path, solutions=solutions, is_export=is_export)
    assignment = target.workspace.assignment if target.workspace else []
    selection = select_exercises(target.course, names, target.root) if names else assignment
    exercises = selection or target.course.exercises
    selected = _skip_untouched(target, exercises, assignment) if started else exercises
    is_github = os.environ.get("GITHUB_ACTIONS") == "true"
    if target.root:
        (app.print_warning if as_json else app.print_message)(f"Checking {target.root}")
    seconds: dict[str, float] = {}
    with CheckClient(target.course, is_isolated=bool(submission_path)) as client:
        stream = _stream_verdicts(client, target, selected, timeout_seconds, job_count, seconds)
        if is_github or not as_json:
            root = target.workspace.root if target.workspace else None
            stream = _log_verdicts(create_console(stderr=as_json), stream, len(selected), root)
        unordered_verdicts = {verdict.exercise: verdict for verdict in stream}
    verdicts = {exercise.name: unordered_verdicts[exercise.name] for exercise in selected}
    provenance = stamp_run(target.course, selection)._replace(solutions=solutions)
    if as_json:
        print(format_results(verdicts.values(), provenance))
    else:
        table = summary.build_summary_table(exercises, verdicts)
        print_lines(app.console, [[], *render_figure(app.console, table)])
    if junit_path:
        write_output(junit_path, format_junit_xml(exercises, verdicts, seconds))
    if gradescope_path:
        content = gradescope.format_gradescope_results(
            exercises, verdicts, provenance, target.notes
        )
        write_output(gradescope_path, content)
    if is_github:
        _report_to_github(exercises, verdicts, target.root or Path.cwd(), use_stderr=as_json)
    raise typer.Exit(get_exit_status(verdicts.values()))


def _open_target(
    app: AppContext, submission_path: Path | None, *, solutions: bool, is_export: bool
) -> Target:
    if solutions and submission_path:
        raise UserError("Give either --solutions or --submission.")
    if solutions:
        return Target(app.course, None, lambda exercise: exercise.solution.encode())
    if submission_path:
        app.ignore_workspaces_in(submission_path)
        return _open_submission(app, app.course, submission_path.resolve(strict=True))
    root = find_workspace_root()
    _require_own_directory(root)
    try:
        needs_migration = ProgressStore(root).read_pending() is not None
    except UserError as error:
        app.print_warning(f"{error} Its exercises are checked, and no progress is saved.")
        return _open_submission(app, load_workspace_course(root, confirm_on_terminal), root)
    # A result for another program must not migrate or repair a workspace as a side effect.
    is_recorded = not (is_export and needs_migration)
    return Target(app.course, root, app.workspace.read_source, app.workspace, is_recorded)


def _open_submission(app: AppContext, course: Course, path: Path) -> Target:
    problems: list[str] = []
    reader = SubmissionReader(course, problems.append)
    submission = reader.find_submission(path)
    notes = [f"Left out: {problem}" for problem in dict.fromkeys(problems)]
    if not submission.files:
        notes.append(f"{path} has no exercise of this course. Keep each file's original name.")
    for note in notes:
        app.print_warning(note)
    return Target(
        course, submission.root.path, partial(reader.read_source, submission), notes=notes
    )


def _require_own_directory(root: Path) -> None:
    """Refuse a directory that could be someone's submission, and is not the workspace's own."""
    own_names = (EXERCISES_DIRECTORY, RUNS_DIRECTORY, STATE_DIRECTORY)
    if (cwd := Path.cwd()) != root and cwd.relative_to(root).parts[0] not in own_names:
        raise UserError(
            f"{cwd} is not a workspace, but is below the one in {root}. To check that workspace, "
            "change to it. To check the files here, run `neuronlings verify --submission .`"
        )


def _skip_untouched(
    target: Target, exercises: Sequence[Exercise], assignment: Sequence[Exercise]
) -> list[Exercise]:
    """Return the started or assigned exercises, and correct the progress of the rest to `todo`."""
    selected, corrections = [], []
    statuses = target.workspace.get_statuses() if target.workspace else {}
    for exercise in exercises:
        if exercise in assignment or not target.is_untouched(exercise):
            selected.append(exercise)
        elif statuses.get(exercise.name, "todo") != "todo":
            request = CheckRequest.from_source(exercise, target.read_source(exercise))
            corrections.append((request, Verdict(exercise.name, exercise.path, "todo")))
    target.record_verdicts(corrections)
    return selected


def _stream_verdicts(
    client: CheckClient,
    target: Target,
    exercises: Sequence[Exercise],
    timeout_seconds: float | None,
    job_count: int | None,
    seconds_by_name: dict[str, float],
) -> Iterator[Verdict]:
    """Check and record the files of `target`, and store each one's time in `seconds_by_name`."""
    start_times = {}

    def build_request(exercise: Exercise) -> CheckRequest:
        start_times[exercise.name] = time.monotonic()
        request = CheckRequest.from_source(exercise, target.read_source(exercise), timeout_seconds)
        return replace(request, is_isolated=client.is_isolated)

    client.preload_runtimes(exercises)
    for request, event in client.run_requests(map(build_request, exercises), job_count):
        if isinstance(event, Verdict):
            seconds_by_name[event.exercise] = time.monotonic() - start_times[event.exercise]
            yield event
            target.record_verdicts([(request, event)])


def _log_verdicts(
    console: Console, verdicts: Iterator[Verdict], total: int, root: Path | None
) -> Iterator[Verdict]:
    """Pass `verdicts` through. A terminal gets a bar and the failures; a log gets every verdict."""
    with show_progress_bar(console) as update_progress:
        update_progress(0, f"0 of {total}")
        for count, verdict in enumerate(verdicts, 1):
            if not console.is_terminal:
                print(
                    escape_for_terminal(summary.format_log_line(verdict)),
                    file=console.file,
                    flush=True,
                )
            elif summary.needs_attention(verdict):
                reason = f"  {escape_for_terminal(verdict.reason)}"
                console.print(render_headline(console, verdict, root), reason, sep="\n")
            update_progress(count / total, f"{count} of {total}")
            yield verdict


def _report_to_github(
    exercises: Sequence[Exercise], verdicts: summary.Verdicts, root: Path, *, use_stderr: bool
) -> None:
    repository_root = Path(os.environ.get("GITHUB_WORKSPACE") or root).resolve()
    for annotation in github.format_annotations(verdicts.values(), root, repository_root):
        print(annotation, file=sys.stderr if use_stderr else sys.stdout)
    if summary_path := os.environ.get("GITHUB_STEP_SUMMARY"):
        with Path(summary_path).open("a", encoding="utf-8") as file:
            file.write(github.format_job_summary(exercises, verdicts))
