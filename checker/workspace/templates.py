"""The files that `init` writes beside the exercises."""

import json
import re
import shlex
from collections.abc import Sequence
from importlib.metadata import distribution
from string import Template

from checker.catalog import Course, Exercise
from checker.catalog.runtimes import CPU_TORCH_ARGUMENTS, list_packages
from checker.workspace.courses import is_url, remove_credentials
from checker.workspace.issued import Version
from checker.workspace.vs_code import EDITOR_FILES, list_editor_notes

WORKFLOW_PATH = ".github/workflows/neuronlings.yml"
EDITOR_PATHS = tuple(EDITOR_FILES)
# The README, the .gitignore and the workflow that format 1 issued without a record.
FORMAT_1_VERSIONS = tuple(
    map(Version, ("d374ab661ac77fcd", "7d764dbeb28f0ab0", "649d0887aeeb8779"))
)

_BUNDLED_PACKAGES = ("numpy", "torch", "torchvision")
_REQUIREMENT_PLACEHOLDER = "git+https://FILL-IN/neuronlings.git"
_COURSE_PLACEHOLDER = "https://FILL-IN/course.git"
_REQUIREMENT = re.compile(rb"""(?m)^ +NEURONLINGS: ["']?([^\s"']+)["']?(?=\r?$)""")
_COMMIT = re.compile(r"@[0-9a-f]{40}\b")

_README = Template("""\
# My neuronlings

To continue, open a terminal in this directory and run:

    neuronlings

If that command is not found, first activate the environment that you installed it in.

It names a file under `exercises/`. Open that file in an editor, fill its gap and save. Each
chapter's `README.md` is its lesson.

| command | what it does |
|---|---|
| `neuronlings list` | shows your progress |
| `neuronlings hint` | opens the next hint |
| `neuronlings reset NAME` | brings a starter back, and backs up your version |
| `neuronlings --help` | lists the rest |

To run a file yourself, open this directory in VS Code or PyCharm and press Run. In a terminal, run
it as a module from this directory, so that it can import other exercises:
`python -m $module`.

In VS Code, Ctrl+Shift+B (Cmd+Shift+B on a Mac) underlines your mistake, and F5 runs the failing
example up to your breakpoint.

Your progress is in `.neuronlings/`. Commit it with your exercises to continue on another machine.
""")

_GITIGNORE = """\
__pycache__/
.venv/
/runs/
/result.json
.*.tmp
"""

_WORKFLOW = Template("""\
name: neuronlings
on: [push, pull_request]
permissions:
  contents: read
jobs:
  verify:
    runs-on: ubuntu-latest
    timeout-minutes: 30
    env:
      NEURONLINGS: $requirement$course_variable
    steps:
      - uses: actions/checkout@v7
      - uses: actions/setup-python@v7
        with:
          python-version: "3.15"
          cache: pip
          cache-dependency-path: .github/workflows/neuronlings.yml
      - name: Install
        run: |
          $install_commands
      - name: $step_name
        run: neuronlings verify $options > result.json
      - uses: actions/upload-artifact@v7
        if: $${{ !cancelled() }}
        with:
          name: result
          path: result.json
""")


def render_templates(
    course: Course, location: str | None, workflow: bytes, assignment: Sequence[Exercise]
) -> dict[str, bytes]:
    """Return each template by path, for the recorded `location` and the existing `workflow`."""
    module = course.exercises[0].path.removesuffix(".py").replace("/", ".")
    texts = {
        "README.md": _README.substitute(module=module),
        ".gitignore": _GITIGNORE,
        **EDITOR_FILES,
        WORKFLOW_PATH: _render_workflow(
            course, location, _select_requirement(workflow), assignment
        ),
    }
    return {path: text.encode() for path, text in texts.items()}


def compute_version(path: str, content: bytes) -> Version:
    """Ignore a workflow's requirement, which differs between installs and which users fill in."""
    return Version.from_content(path, _REQUIREMENT.sub(b"", content))


def get_install_requirement() -> str | None:
    """Return where pip installed neuronlings from, if another machine can reach it."""
    origin = json.loads(distribution("neuronlings").read_text("direct_url.json") or "{}")
    url = remove_credentials(origin.get("url", "file:"))
    if url.startswith("file:"):
        return None
    if vcs := origin.get("vcs_info"):
        url = f"{vcs['vcs']}+{url}@{vcs['commit_id']}"
    return url + (f"#subdirectory={origin['subdirectory']}" if "subdirectory" in origin else "")


def list_setup_notes(path: str, content: bytes) -> list[str]:
    """Return what the learner has to complete by hand in a template that was just written."""
    notes = [
        f"{origin} a local path, which GitHub cannot reach. To run the checks there, replace "
        f"{placeholder} in {path} with its git URL."
        for origin, placeholder in (
            ("This neuronlings was installed from", _REQUIREMENT_PLACEHOLDER),
            ("The course is at", _COURSE_PLACEHOLDER),
        )
        if placeholder.encode() in content
    ]
    requirement = _find_requirement(content)
    if _COMMIT.search(requirement) and requirement != get_install_requirement():
        notes.append(f"{path} installs {requirement}. Change that commit to the version you use.")
    return notes


def list_edit_notes(path: str, content: bytes) -> list[str]:
    """Return advice about a template that is not refreshed, since `content` is the learner's."""
    if path == WORKFLOW_PATH:
        return [
            f"{path} has your edits, so it is unchanged. To get the current one, delete it "
            "and run `neuronlings init`."
        ]
    return list_editor_notes(path, content)


def _render_workflow(
    course: Course, location: str | None, requirement: str, assignment: Sequence[Exercise]
) -> str:
    """`verify` reads the assignment itself, so that two clones rarely differ in this file."""
    course_variable = ""
    if location:
        is_remote = is_url(location) and not location.startswith("file:")
        value = location if is_remote or location.startswith("./") else _COURSE_PLACEHOLDER
        course_variable = f"\n      NEURONLINGS_COURSE: {json.dumps(value)}"
    packages = list_packages(assignment or course.exercises)
    has_torch = "torch" in packages
    install_commands = [f"pip install {CPU_TORCH_ARGUMENTS}"] if has_torch else []
    others = (shlex.quote(name) for name in packages if name not in _BUNDLED_PACKAGES)
    project = f'"neuronlings{"[torch]" if has_torch else ""} @ $NEURONLINGS"'
    install_commands.append(" ".join(("pip install", project, *others)))
    return _WORKFLOW.substitute(
        requirement=json.dumps(requirement),
        course_variable=course_variable,
        install_commands="\n          ".join(install_commands),
        step_name=f"Check the {'assignment' if assignment else 'exercises that have been started'}",
        options="--json" if assignment else "--started --json",
    )


def _select_requirement(workflow: bytes) -> str:
    """Keep the requirement in `workflow`, unless it is another commit of what is installed."""
    recorded = _find_requirement(workflow) or _REQUIREMENT_PLACEHOLDER
    installed = get_install_requirement() or recorded
    is_same_repository = _COMMIT.sub("@", recorded) == _COMMIT.sub("@", installed)
    return installed if is_same_repository or recorded == _REQUIREMENT_PLACEHOLDER else recorded


def _find_requirement(workflow: bytes) -> str:
    match = _REQUIREMENT.search(workflow)
    return match[1].decode(errors="replace") if match else ""
