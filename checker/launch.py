"""The `neuronlings` script. Startup is mostly imports, so this orders them and skips some."""

import gc
import os
import sys
lazy import signal

from checker.commands.context import AppContext
from checker.commands.errors import report_errors
from checker.tui.encoding import configure_stream_encoding
lazy import cli
lazy from checker.commands.check import run_check
lazy from checker.commands.watch import run_watch_mode


def main() -> None:
    """Run the command in `sys.argv`, and exit with its status."""
    gc.set_threshold(20_000)  # startup allocates many objects and almost no garbage
    configure_stream_encoding()
    try:
        with report_errors():
            _run_command(sys.argv[1:])
    except KeyboardInterrupt:  # raised where typer does not catch it
        sys.exit(128 + signal.SIGINT)
    finally:
        gc.freeze()  # skips the collection at interpreter exit


def _run_command(arguments: list[str]) -> None:
    app, (command, *names) = AppContext(), arguments or ["watch"]
    has_options = any(name.startswith("-") for name in names)
    # With nothing to parse, importing typer would be a third of the time to the first verdict.
    if not (has_options or len(names) > 1 or "_NEURONLINGS_COMPLETE" in os.environ):
        if command == "watch":
            sys.exit(run_watch_mode(app, next(iter(names), None)))
        if command == "check":
            sys.exit(run_check(app, app.workspace.resolve_exercise(*names), None))
    cli.app(prog_name="neuronlings", obj=app)
