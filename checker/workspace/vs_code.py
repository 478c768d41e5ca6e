"""The files in `.vscode/`. Learners commit them, so they name no path of one machine."""

import json

_SETTINGS_PATH = ".vscode/settings.json"
_TASKS_PATH = ".vscode/tasks.json"
_LAUNCH_PATH = ".vscode/launch.json"

_SETTINGS = """\
{
  "terminal.integrated.env.linux": { "PYTHONPATH": "${workspaceFolder}/.vscode/pythonpath" },
  "terminal.integrated.env.osx": { "PYTHONPATH": "${workspaceFolder}/.vscode/pythonpath" },
  "terminal.integrated.env.windows": { "PYTHONPATH": "${workspaceFolder}/.vscode/pythonpath" }
}
"""

_PACKAGE = '''\
"""Lets a file that is started with the Run button import other exercises.

settings.json puts this directory on PYTHONPATH. If it put the workspace there, a file of yours
called random.py or numpy.py would replace that library for every command in the terminal.
"""

from pathlib import Path

__path__ = [str(Path(__file__).parents[2] / "exercises")]
'''

_PROBLEM_MATCHER = {
    "owner": "neuronlings",
    "source": "neuronlings",
    "fileLocation": ["relative", "${workspaceFolder}"],
    "pattern": {
        "regexp": r"^(exercises/[^:]+):(\d+): (error|warning|info): (.*)$",
        "file": 1,
        "line": 2,
        "severity": 3,
        "message": 4,
    },
}


def _list_selections(file_variable: str) -> list[tuple[str, list[str]]]:
    """Return each way to select the exercise: its name, and its arguments."""
    return [("current exercise", []), ("open file", [file_variable])]


def _render_tasks() -> str:
    tasks = [
        {
            "label": f"neuronlings: check the {selection}",
            # On Windows, a "process" task prepends the workspace to the interpreter's path.
            "type": "shell",
            "command": {"value": "${command:python.interpreterPath}", "quoting": "strong"},
            # Without -P, a learner's random.py would replace that library.
            "args": ["-P", "-m", "checker", "check", "--problems", *arguments],
            "group": {"kind": "build", "isDefault": not arguments},
            "presentation": {"clear": True, "showReuseMessage": False},
            "problemMatcher": _PROBLEM_MATCHER,
        }
        # Git Bash would remove the backslashes of a path.
        for selection, arguments in _list_selections("${fileBasename}")
    ]
    return json.dumps({"version": "2.0.0", "tasks": tasks}, indent=2) + "\n"


def _render_launch_configurations() -> str:
    configurations = [
        {
            "name": f"neuronlings: debug the {selection}",
            "type": "debugpy",
            "request": "launch",
            "pythonArgs": ["-P"],
            "module": "checker.debug",
            "args": arguments,
            "cwd": "${workspaceFolder}",
            "console": "internalConsole",
            "subProcess": False,
        }
        for selection, arguments in _list_selections("${relativeFile}")
    ]
    return json.dumps({"version": "0.2.0", "configurations": configurations}, indent=2) + "\n"


EDITOR_FILES = {
    _SETTINGS_PATH: _SETTINGS,
    ".vscode/pythonpath/exercises.py": _PACKAGE,
    _TASKS_PATH: _render_tasks(),
    _LAUNCH_PATH: _render_launch_configurations(),
}


def list_editor_notes(path: str, content: bytes) -> list[str]:
    """Return what the learner's own `content` of the file at `path` lacks."""
    if path == _SETTINGS_PATH and b"PYTHONPATH" not in content:
        return [f"For the Run button to work in VS Code, add these to {path}:\n{_SETTINGS}"]
    if path in (_TASKS_PATH, _LAUNCH_PATH) and b"checker" not in content:
        return [
            f"{path} is yours, so it is unchanged. To get the one for neuronlings, rename yours, "
            "run `neuronlings init`, and merge the two."
        ]
    return []
