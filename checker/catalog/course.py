"""A course, its chapters and its exercises. Each file is read only when it is first needed."""

import re
from collections.abc import Iterator
from functools import cached_property
from pathlib import Path

from checker.catalog import gaps
from checker.catalog.schema import (
    ChapterConfig,
    Edit,
    ExerciseConfig,
    GenerationConfig,
    GlossaryEntry,
    Manifest,
    Question,
    Renames,
    RuntimeConfig,
)
from checker.catalog.toml_files import CourseError, load_toml, read_course_text
from checker.core import limits
from checker.core.paths import EXERCISES_DIRECTORY

MANIFEST_NAME = "course.toml"
_CHAPTER_NAME = re.compile(r"ch(\d{1,4})_\w+", re.ASCII)
# An exercise's TOML file shares a directory with these.
_RESERVED_NAMES = ("chapter", "questions", "glossary", "renames")


def get_builtin_course_directory() -> Path:
    """Return the built-in course: inside the package in a wheel, beside it in a clone."""
    package_directory = Path(__file__).resolve().parent.parent
    bundled_directory = package_directory / "builtin" / "course"
    clone_directory = package_directory.parent / "course"
    return (bundled_directory if bundled_directory.is_dir() else clone_directory).resolve()


class Runtime:
    """A named set of libraries, including those of the runtimes that it extends."""

    def __init__(self, name: str, config: RuntimeConfig, parent: Runtime | None) -> None:
        self.name, self.config = name, config
        # From the root of its tree down to itself.
        self.lineage: tuple[Runtime, ...] = (*(parent.lineage if parent else ()), self)
        self.imports = tuple(name for runtime in self.lineage for name in runtime.config.imports)

    def includes(self, other: Runtime) -> bool:
        return other in self.lineage


class Exercise:
    def __init__(self, name: str, chapter: Chapter) -> None:
        self.name, self.chapter = name, chapter
        # Relative to a workspace, with forward slashes.
        self.path = f"{EXERCISES_DIRECTORY}/{chapter.name}/{name}.py"

    def __repr__(self) -> str:
        return f"Exercise({self.name!r})"

    @property
    def solution_path(self) -> Path:
        return self.chapter.solutions_directory / f"{self.name}.py"

    @property
    def checks_path(self) -> Path:
        return self.chapter.checks_directory / f"test_{self.name}.py"

    @property
    def config_path(self) -> Path:
        return self.chapter.checks_directory / f"{self.name}.toml"

    @cached_property
    def config(self) -> ExerciseConfig:
        config, course = load_toml(self.config_path, ExerciseConfig), self.chapter.course
        if config.runtime:
            course.get_runtime(config.runtime, self.config_path)
        for name in config.assets:
            if name not in course.manifest.assets:
                message = f"the asset `{name}` is not declared in {MANIFEST_NAME}."
                raise CourseError.at_value(self.config_path, name, message)
        for name in config.dependencies:
            if not course.find_dependency(name):
                message = f"the dependency `{name}` is not an exercise."
                raise CourseError.at_value(self.config_path, name, message)
        return config

    @property
    def runtime(self) -> Runtime:
        return self.chapter.course.runtimes[self.config.runtime or self.chapter.config.runtime]

    @property
    def trains(self) -> bool:
        return self.config.timeout_seconds > limits.DEFAULT_TIMEOUT_SECONDS

    @property
    def is_milestone(self) -> bool:
        return self.name in self.chapter.config.milestones

    @cached_property
    def annotated_source(self) -> str:
        return read_course_text(self.solution_path).removesuffix("\n") + "\n"

    @cached_property
    def solution(self) -> str:
        return gaps.render_solution(self.annotated_source)

    @cached_property
    def starter(self) -> str:
        return gaps.render_starter(self.annotated_source)

    def apply_edit(self, edit: Edit, name: str) -> str:
        """Return the solution after `edit`, which errors refer to by `name`."""
        try:
            return gaps.apply_edit(self.annotated_source, edit)
        except ValueError as error:
            message = f"`{name}` does not fit the solution: {error}."
            raise CourseError.at_value(self.config_path, name, message) from error


class Chapter:
    def __init__(self, checks_directory: Path, course: Course) -> None:
        self.name, self.course, self.checks_directory = (
            checks_directory.name,
            course,
            checks_directory,
        )
        if not (match := _CHAPTER_NAME.fullmatch(self.name)):
            message = "name a chapter's directory with its number, such as `ch01_basics`."
            raise CourseError(checks_directory, message)
        self.number = int(match[1])
        self.solutions_directory = course.solutions_directory / self.name
        self.config_path = checks_directory / "chapter.toml"
        self.lesson_path = f"{EXERCISES_DIRECTORY}/{self.name}/README.md"

    def __repr__(self) -> str:
        return f"Chapter({self.name!r})"

    @cached_property
    def config(self) -> ChapterConfig:
        config = load_toml(self.config_path, ChapterConfig)
        self.course.get_runtime(config.runtime, self.config_path)
        return config

    @property
    def title(self) -> str:
        return self.config.title

    @cached_property
    def prerequisites(self) -> tuple[Chapter, ...]:
        """The earlier chapters that this one builds on directly."""
        preceding = {
            item.number: item for item in self.course.chapters if item.number < self.number
        }
        for number in self.config.prerequisites:
            if number not in preceding:
                lines = read_course_text(self.config_path).split("\n")
                line = next(i for i, text in enumerate(lines, 1) if "prerequisites" in text)
                message = f"the prerequisite {number} is not the number of an earlier chapter."
                raise CourseError(self.config_path, message, line)
        return tuple(preceding[number] for number in self.config.prerequisites)

    @property
    def lesson(self) -> str:
        return read_course_text(self.solutions_directory / "README.md")

    @cached_property
    def exercises(self) -> tuple[Exercise, ...]:
        return tuple(Exercise(name, self) for name in self.config.exercises)

    @cached_property
    def questions(self) -> dict[str, Question]:
        """The questions by their id, which is "CHAPTER.KEY"."""
        path = self.checks_directory / "questions.toml"
        questions = load_toml(path, dict[str, Question], optional=True)
        return {f"{self.name}.{key}": question for key, question in questions.items()}

    @cached_property
    def glossary(self) -> dict[str, GlossaryEntry]:
        path = self.checks_directory / "glossary.toml"
        return load_toml(path, dict[str, GlossaryEntry], optional=True)

    @cached_property
    def renames(self) -> dict[str, Renames]:
        """The identifiers that changed since workspace format 1, by exercise name."""
        return load_toml(self.checks_directory / "renames.toml", dict[str, Renames], optional=True)


class Course:
    """The course in `directory`. Reading it runs none of its code."""

    def __init__(self, directory: Path) -> None:
        self.directory = directory.resolve()
        self.checks_directory = self.directory / "checks"
        if not self.checks_directory.is_dir():
            raise CourseError(
                directory,
                "this is not a course, since it has no `checks` directory. Check the path, or "
                "create a course with `neuronlings dev new DIR`.",
            )
        self.manifest_path = self.directory / MANIFEST_NAME
        self.manifest = load_toml(self.manifest_path, Manifest, optional=True)
        self.id = self.manifest.id or self.directory.name
        self.solutions_directory = (self.directory / self.manifest.solutions).resolve()

    @cached_property
    def base(self) -> Course | None:
        """The built-in course, whose runtimes and exercises every other course can use."""
        builtin_directory = get_builtin_course_directory()
        return None if self.directory == builtin_directory else Course(builtin_directory)

    @cached_property
    def runtimes(self) -> dict[str, Runtime]:
        runtimes = dict(self.base.runtimes) if self.base else {}
        for name, config in self.manifest.runtimes.items():
            if config.extends and config.extends not in runtimes:
                message = f"`{name}` extends `{config.extends}`, which must be declared before it."
                raise CourseError.at_value(self.manifest_path, config.extends, message)
            runtimes[name] = Runtime(name, config, runtimes.get(config.extends))
        return runtimes

    @cached_property
    def chapters(self) -> tuple[Chapter, ...]:
        chapters: dict[int, Chapter] = {}
        for chapter in self._iter_chapters():
            if (other := chapters.setdefault(chapter.number, chapter)) is not chapter:
                message = f"`{other.name}` has the number {chapter.number} too. Renumber one."
                raise CourseError(chapter.checks_directory, message)
        if not chapters:
            message = "this course is empty. Add a chapter, such as `ch01_basics/chapter.toml`."
            raise CourseError(self.checks_directory, message)
        return tuple(chapters[number] for number in sorted(chapters))

    @cached_property
    def exercises_by_name(self) -> dict[str, Exercise]:
        """Every exercise, in course order."""
        exercises: dict[str, Exercise] = {}
        for chapter in self.chapters:
            for exercise in chapter.exercises:
                name = exercise.name
                if name in _RESERVED_NAMES or name != name.lower():
                    message = f"`{name}` is reserved or not lowercase. Rename the exercise."
                    raise CourseError.at_value(chapter.config_path, name, message)
                if (other := exercises.setdefault(name, exercise)) is not exercise:
                    message = (
                        f"`{name}` is already an exercise of {other.chapter.name}. Rename one."
                    )
                    raise CourseError.at_value(chapter.config_path, name, message)
        return exercises

    @cached_property
    def exercises(self) -> tuple[Exercise, ...]:
        return tuple(self.exercises_by_name.values())

    @property
    def generation_config(self) -> GenerationConfig:
        if not self.manifest.generation:
            raise CourseError(self.manifest_path, "this course declares no `[generation]` table.")
        return self.manifest.generation

    def get_runtime(self, name: str, referring_path: Path) -> Runtime:
        """Return the runtime `name`. If there is none, the error points into `referring_path`."""
        if name not in self.runtimes:
            message = f"the runtime `{name}` is not declared in {MANIFEST_NAME}."
            raise CourseError.at_value(referring_path, name, message)
        return self.runtimes[name]

    def find_dependency(self, name: str, chapter_name: str | None = None) -> Exercise | None:
        """Return the exercise that can be imported by `name`: this course's, else a built-in."""
        exercise = self.exercises_by_name.get(name)
        if exercise and chapter_name in (None, exercise.chapter.name):
            return exercise
        return self.base.find_dependency(name, chapter_name) if self.base else None

    def _iter_chapters(self) -> Iterator[Chapter]:
        for path in sorted(self.checks_directory.iterdir()):
            # Any other directory holds the course's helpers or data.
            if (path / "chapter.toml").exists() or any(path.glob("test_*.py")):
                yield Chapter(path, self)
