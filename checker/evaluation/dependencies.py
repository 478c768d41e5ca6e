"""Serves a file's imports of earlier exercises."""

from collections.abc import Sequence
from importlib.util import decode_source
from types import ModuleType

from checker.catalog import Course, Exercise
from checker.catalog.source import compute_digest
from checker.core.paths import EXERCISES_DIRECTORY
from checker.core.text import join_names
from checker.evaluation.compilation import CompiledSource, compile_source
from checker.evaluation.interruptions import RuleViolation
from checker.evaluation.modules import ExerciseModule
from checker.protocol.checks import PassedFiles


def get_dependency_module_name(exercise: Exercise) -> str:
    return f"neuronlings_{exercise.chapter.name}_{exercise.name}"


class DependencyResolver:
    """Loads each exercise from `passed_files` where that has it, else from the reference.

    With `importer`, only the exercises that come before it can be imported. Resolvers that
    share `compiled_references` compile each reference once, and still get separate modules.
    """

    def __init__(
        self,
        course: Course,
        importer: Exercise | None = None,
        passed_files: PassedFiles | None = None,
        compiled_references: dict[Exercise, CompiledSource] | None = None,
    ) -> None:
        self.course, self._importer = course, importer
        self._passed_files = passed_files or PassedFiles()
        self._compiled_references = {} if compiled_references is None else compiled_references
        self._modules: dict[Exercise, ModuleType] = {}
        # The names of the exercises that have been loaded from each source.
        self.learner_modules: list[str] = []
        self.reference_modules: list[str] = []

    @property
    def provenance_message(self) -> str:
        """States whose code ran, for each exercise that was loaded."""
        sentences = []
        if self.learner_modules:
            sentences.append(f"Runs on your own {join_names(self.learner_modules)}.")
        if self.reference_modules:
            sentences.append(f"The reference is used for {join_names(self.reference_modules)}.")
        return " ".join(sentences)

    @property
    def fallback_message(self) -> str:
        names = join_names(self.learner_modules)
        return f"With your {names} this failed or was too slow, so the reference is used."

    def load_module(self, name: str) -> ModuleType:
        """Return the module of the exercise `name`."""
        if not (exercise := self.course.find_dependency(name)):
            raise LookupError(f"the course has no exercise {name!r}")
        return self.load_exercise(exercise)

    def load_exercise(self, exercise: Exercise) -> ModuleType:
        if exercise not in self._modules:
            if text := self._read_passed_file(exercise):
                self.learner_modules.append(exercise.name)
                source = compile_source(text, exercise.path)
            else:
                self.reference_modules.append(exercise.name)
                source = self._compile_reference(exercise)
            module = ExerciseModule(source, self, get_dependency_module_name(exercise))
            self._modules[exercise] = module.execute().module
        return self._modules[exercise]

    def resolve_import(self, dotted_name: str, from_names: Sequence[str]) -> ModuleType:
        """Return what `__import__` would, for a module or package under `exercises`."""
        match dotted_name.split(".")[1:]:
            case [chapter_name, name] if from_names:
                module = self._import_exercise(chapter_name, name)
                for from_name in from_names:
                    if from_name != "*" and not hasattr(module, from_name):
                        raise RuleViolation(
                            "unknown_import",
                            f"`{from_name}` is not part of the exercise {name}. Each file is "
                            "checked with the course's version of the earlier ones, so copy "
                            f"`{from_name}` here.",
                        )
                return module
            case [chapter_name, name]:
                self._import_exercise(chapter_name, name)
                return self._build_root_package()
            case [chapter_name] if from_names:
                modules = {name: self._import_exercise(chapter_name, name) for name in from_names}
                return _build_package(modules)
        raise self._make_unknown_import_violation(dotted_name)

    def _compile_reference(self, exercise: Exercise) -> CompiledSource:
        if exercise not in self._compiled_references:
            source = compile_source(exercise.solution, f"<reference {exercise.name}>")
            self._compiled_references[exercise] = source
        return self._compiled_references[exercise]

    def _build_root_package(self) -> ModuleType:
        """Include every loaded exercise, since each `import exercises.a.b` rebinds `exercises`."""
        chapters: dict[str, dict[str, ModuleType]] = {}
        for exercise, module in self._modules.items():
            chapters.setdefault(exercise.chapter.name, {})[exercise.name] = module
        return _build_package({name: _build_package(members) for name, members in chapters.items()})

    def _import_exercise(self, chapter_name: str, name: str) -> ModuleType:
        if not (exercise := self.course.find_dependency(name, chapter_name)):
            raise self._make_unknown_import_violation(
                f"{EXERCISES_DIRECTORY}.{chapter_name}.{name}"
            )
        exercises, importer = self.course.exercises, self._importer
        if importer and exercise in exercises[exercises.index(importer) :]:
            relation = "this exercise itself" if exercise is importer else "a later exercise"
            message = f"{name} is {relation}. Import only from earlier ones."
            raise RuleViolation("later_import", message)
        return self.load_exercise(exercise)

    def _read_passed_file(self, exercise: Exercise) -> str | None:
        """Return the learner's file, if it is still the version that passed."""
        digest = self._passed_files.digests.get(exercise.name)
        path = self._passed_files.workspace_root / exercise.path
        if not (digest and path.is_file()):
            return None
        content = path.read_bytes()
        return decode_source(content) if compute_digest(content) == digest else None

    def _make_unknown_import_violation(self, dotted_name: str) -> RuleViolation:
        suggestion = self.course.find_dependency(dotted_name.rpartition(".")[2])
        path = suggestion.path if suggestion else f"{EXERCISES_DIRECTORY}/CHAPTER/EXERCISE.py"
        return RuleViolation(
            "unknown_import",
            f"There is no exercise at `{dotted_name}`. An earlier exercise is imported as "
            f"`from {path.removesuffix('.py').replace('/', '.')} import ...`; "
            "your own helpers belong in this file.",
        )


def _build_package(members: dict[str, ModuleType]) -> ModuleType:
    package = ModuleType(EXERCISES_DIRECTORY)
    vars(package).update(members)
    return package
