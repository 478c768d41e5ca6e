"""A worker's process, with its channel and its temporary directory."""

import shutil
import sys
import tempfile
from pathlib import Path
from typing import Self

from checker.catalog import Exercise
from checker.core.processes import ChildProcess, start_process
from checker.protocol.channel import Channel
from checker.protocol.checks import AssignExercise, ExerciseAddress, WorkerCommand, WorkerMessage
lazy from checker.host.process_tree import ProcessTree
lazy from checker.worker.session import CheckSession

WORKER_MODULE = "checker.worker.main"


class WorkerProcess:
    def __init__(self, child: ChildProcess, directory: Path) -> None:
        self.process, self._directory = child.process, directory
        self.channel = Channel[WorkerMessage, WorkerCommand](child.pipe, WorkerMessage)
        self.scratch_directory, self.assignment_count = directory, 0
        self.tree = ProcessTree(self.process.pid or 0)

    @classmethod
    def fork(cls, exercise: Exercise, session: CheckSession | None) -> Self:
        directory, entry_point = _create_directory(), f"{WORKER_MODULE}:run_forked_worker"
        child = start_process(entry_point, exercise, directory, session, method="fork")
        return cls(child, directory)

    @classmethod
    def spawn(cls, imports: tuple[str, ...]) -> Self:
        """Start a process that imports the modules `imports`, and waits for `assign_exercise`."""
        child = start_process(f"{WORKER_MODULE}:run_spawned_worker", imports)
        return cls(child, _create_directory())

    def assign_exercise(self, exercise: Exercise) -> None:
        self.assignment_count += 1
        self.scratch_directory = Path(tempfile.mkdtemp(dir=self._directory))
        self.tree = ProcessTree(self.process.pid or 0)
        address = ExerciseAddress.from_exercise(exercise)
        self.channel.send(AssignExercise(address, self.scratch_directory))

    def is_alive(self) -> bool:
        return self.process.is_alive()

    def stop(self) -> None:
        self.tree.kill()
        self.channel.close()
        if sys.platform == "win32":  # which removes no file that a process still has open
            self.process.join(1)
        shutil.rmtree(self._directory, ignore_errors=True)


def _create_directory() -> Path:
    return Path(tempfile.mkdtemp(prefix="neuronlings-"))
