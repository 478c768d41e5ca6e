"""The base class of a task for `neuronlings train`. See `docs/extensions.md`."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple, Self

from checker.core.errors import UserError
from checker.core.figures import Figure
from checker.evaluation.dependencies import DependencyResolver
from checker.kit.downloads import Downloader
from checker.protocol.training import Metric, TrainingOptions

__all__ = [
    "Metric",
    "ProgressCallback",
    "TrainingContext",
    "TrainingOptions",
    "TrainingReport",
    "TrainingTask",
    "UserError",
]

# Takes a step's index and its loss.
type ProgressCallback = Callable[[int, float], None]


@dataclass(frozen=True)
class TrainingContext:
    """The argument of a training task's entry point."""

    name: str
    options: TrainingOptions
    # Prints a line for the user.
    notify: Callable[[str], None]
    # Imports another of the course's runtimes, or raises UserError with its install advice.
    import_runtime: Callable[[str], None]
    download: Downloader
    # Loads only reference solutions, to prepare data before the engine selects whose code to use.
    reference: DependencyResolver


class TrainingReport(NamedTuple):
    # Added to the output of `--json`.
    metrics: Mapping[str, object]
    figures: Sequence[Figure] = ()


class TrainingTask[Model](ABC):
    """The data and the steps of one run. The engine treats `Model` as opaque.

    `resolver` loads each exercise: the learner's file if it has passed, else the reference.
    """

    description: str
    default_epochs: int
    steps_per_epoch: int
    # Replaces `TrainingReport.metrics` when a run is interrupted, and so has no test.
    default_metrics: Mapping[str, object] = frozendict()

    def __init__(self, context: TrainingContext) -> None:
        self.context = context

    def create_benchmark_task(self) -> Self:
        """Return the task on which passed files are timed: a smaller one, if steps are slow."""
        return self

    @abstractmethod
    def build_model(self, resolver: DependencyResolver, seed: int) -> Model:
        """Seed the random state with `seed`, and return a new model. A run may build several."""

    @abstractmethod
    def fit(
        self, resolver: DependencyResolver, model: Model, step_count: int, report: ProgressCallback
    ) -> None:
        """Take `step_count` steps, and call `report` after each. On Ctrl-C, `report` raises."""

    def validate(self, resolver: DependencyResolver, model: Model) -> Metric | None:
        """Measure `model` after an epoch, on data that is held out and is not the test set."""
        return None

    @abstractmethod
    def test(self, resolver: DependencyResolver, model: Model) -> TrainingReport:
        """Evaluate `model` once, at the end of a complete run."""

    @abstractmethod
    def export_artifacts(self, resolver: DependencyResolver, model: Model) -> Mapping[str, bytes]:
        """Return the files to save, by name. The first one holds the weights."""
