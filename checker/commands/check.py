"""`check`."""

from contextlib import suppress
from typing import Annotated

lazy import typer

from checker.commands.context import AppContext
from checker.core.errors import UserError
lazy from checker.catalog import Exercise
lazy from checker.client.checks import CheckClient
lazy from checker.client.shared import open_client
lazy from checker.commands.parameters import ExerciseName, JsonOption, TimeoutOption
lazy from checker.core.figures import Figure
lazy from checker.core.processes import start_process
lazy from checker.core.results import ExitStatus, Trace, Verdict, get_exit_status
lazy from checker.protocol.checks import CheckRequest, FiguresEvent, ProgressEvent
lazy from checker.rendering.trace import render_trace
lazy from checker.rendering.verdict import render_check_result
lazy from checker.reports.json_output import format_json, serialize_trace, serialize_verdict
lazy from checker.reports.problems import format_problems
lazy from checker.tui.console import print_lines
lazy from checker.tui.progress import show_progress_bar


def check_exercise(
    context: typer.Context,
    name: ExerciseName = None,
    as_json: JsonOption = False,
    pdb: Annotated[
        bool, typer.Option("--pdb", help="Stop at breakpoint(), or where it raised.")
    ] = False,
    trace: Annotated[
        bool, typer.Option("--trace", help="Show your variables' shapes and values.")
    ] = False,
    problems: Annotated[
        bool, typer.Option("--problems", help="Print PATH:LINE: SEVERITY: MESSAGE, for an editor.")
    ] = False,
    timeout_seconds: TimeoutOption = None,
) -> None:
    """Check one exercise once."""
    app: AppContext = context.obj
    if as_json and pdb:
        raise UserError("--pdb needs the terminal, so it cannot be used with --json. Remove one.")
    if problems and (as_json or pdb or trace):
        raise UserError("--problems cannot be used with --json, --pdb or --trace. Remove one.")
    exercise = app.workspace.resolve_exercise(name)
    if pdb and isinstance(source := app.workspace.read_source(exercise), bytes):
        _run_debugger(exercise, source)
    raise typer.Exit(
        run_check(app, exercise, timeout_seconds, as_json=as_json, trace=trace, problems=problems)
    )


def run_check(
    app: AppContext,
    exercise: Exercise,
    timeout_seconds: float | None,
    *,
    as_json: bool = False,
    trace: bool = False,
    problems: bool = False,
) -> ExitStatus:
    """Check the workspace's file for `exercise`, and print and record the verdict."""
    request = CheckRequest.from_source(
        exercise,
        app.workspace.read_source(exercise),
        timeout_seconds,
        include_figures=not (as_json or trace or problems),
        include_trace=trace,
        reveal_fix=app.workspace.has_seen_last_hint(exercise),
        passed_files=None if as_json or problems else app.workspace.get_passed_files(),
    )
    print_verdict = _print_json if as_json else _print_problems if problems else _print_result
    with open_client(app.course) as client:
        client.submit(request)
        verdict = print_verdict(app, client, request)
    return get_exit_status([verdict])


def _run_debugger(exercise: Exercise, source: bytes) -> None:
    arguments = (exercise.chapter.course.directory, exercise.name, source)
    debugger = start_process("checker.worker.debugger:debug_exercise", *arguments, detach=False)
    while debugger.process.is_alive():
        with suppress(KeyboardInterrupt):  # the debugger handles Ctrl-C
            debugger.process.join()


def _print_json(app: AppContext, client: CheckClient, request: CheckRequest) -> Verdict:
    events = client.stream_events(request)
    verdict = next(event for event in events if isinstance(event, Verdict))
    app.workspace.record_verdicts([(request, verdict)])
    result = serialize_verdict(verdict)
    if request.include_trace:
        traces = (event for event in events if isinstance(event, Trace))
        result["trace"] = serialize_trace(next(traces, Trace()))
    print(format_json(result))
    return verdict


def _print_problems(app: AppContext, client: CheckClient, request: CheckRequest) -> Verdict:
    verdict = next(event for event in client.stream_events(request) if isinstance(event, Verdict))
    app.workspace.record_verdicts([(request, verdict)])
    print(*format_problems(verdict), sep="\n")
    return verdict


def _print_result(app: AppContext, client: CheckClient, request: CheckRequest) -> Verdict:
    # Resolves the lazy import now, while the host imports its libraries on another core.
    render_result = render_check_result
    exercise, verdict = client.get_exercise(request), None
    figures: tuple[Figure, ...] = ()
    with show_progress_bar(app.console, exercise.trains) as update_progress:
        for event in client.stream_events(request):
            match event:
                case ProgressEvent():
                    update_progress(event.fraction, f"Training… {event.text}")
                case Verdict():  # recorded while the worker computes the figures
                    verdict = event
                    app.workspace.record_verdicts([(request, verdict)])
                case FiguresEvent():
                    figures = event.figures
                case Trace():
                    print_lines(
                        app.console, [*render_trace(app.console, event, request.source), []]
                    )
    assert verdict
    lines = render_result(app.console, exercise, verdict, figures, app.workspace.root)
    print_lines(app.console, lines)
    return verdict
