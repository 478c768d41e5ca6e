"""`python -m checker.debug [NAME]`: the program that an editor's debug configuration starts.

It runs the learner's code in this process, which is the one that the debugger is attached to.
"""

import sys

from checker.commands.context import AppContext
from checker.commands.errors import report_errors
from checker.tui.encoding import configure_stream_encoding
from checker.worker.editor_debugger import debug_file


def main() -> None:
    configure_stream_encoding()
    with report_errors():
        workspace = AppContext().workspace
        exercise = workspace.resolve_exercise(*sys.argv[1:2])
        error = debug_file(exercise, workspace.root / exercise.path)
    if error:
        raise error  # a debugger stops where an uncaught exception was raised


if __name__ == "__main__":
    main()
