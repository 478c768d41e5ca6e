"""What a submission is compared with: an exercise's reference and its known mistakes."""

import ast
from functools import cached_property
from typing import Any

from checker.catalog import Exercise
from checker.catalog.reachability import collect_public_names, list_defined_names
from checker.core.paths import EXERCISES_DIRECTORY
from checker.evaluation.compilation import CompiledSource, compile_source
from checker.evaluation.dependencies import DependencyResolver
from checker.evaluation.modules import ExerciseModule
from checker.protocol.checks import PassedFiles


class ExerciseSpec:
    def __init__(self, exercise: Exercise) -> None:
        self.exercise, self.course = exercise, exercise.chapter.course
        self.solution_tree = ast.parse(exercise.solution)
        self.defined_names = _collect_defined_names(self.solution_tree)
        self.public_names = collect_public_names(self.solution_tree)
        self._compiled_references: dict[Exercise, CompiledSource] = {}
        self._resolver = self.create_resolver()
        self._mistake_modules: dict[str, ExerciseModule] = {}
        self.reference = self.load_variant(exercise.solution)

    def create_resolver(self, passed_files: PassedFiles | None = None) -> DependencyResolver:
        """Return a resolver with its own module of each earlier exercise."""
        return DependencyResolver(
            self.course, self.exercise, passed_files, self._compiled_references
        )

    def compile_submission(self, text: str) -> CompiledSource:
        return compile_source(text, self.exercise.path, self.public_names)

    def get_mistake_source(self, mistake_id: str) -> str:
        return self.exercise.apply_edit(self.exercise.config.mistakes[mistake_id], mistake_id)

    def load_mistake_module(self, mistake_id: str) -> ExerciseModule:
        if mistake_id not in self._mistake_modules:
            source = self.get_mistake_source(mistake_id)
            self._mistake_modules[mistake_id] = self.load_variant(source)
        return self._mistake_modules[mistake_id]

    def load_solutions(self) -> list[ExerciseModule]:
        """Return the reference, and each alternative solution."""
        edits = self.exercise.config.alternative_solutions
        sources = (self.exercise.apply_edit(edit, "alternative_solutions") for edit in edits)
        return [self.reference, *map(self.load_variant, sources)]

    def resolve_name(self, name: str, module: ExerciseModule) -> Any:
        """Return `name` from `module` if the exercise defines it, else from a dependency."""
        if name in self.defined_names:
            return module.get_name(name)
        return getattr(module.resolver.load_exercise(self.dependencies_by_name[name]), name)

    @cached_property
    def dependencies_by_name(self) -> dict[str, Exercise]:
        """For each name that an example can take from an earlier exercise, that exercise."""
        course = self.course
        dependencies = [course.find_dependency(name) for name in self.exercise.config.dependencies]
        for node in self.solution_tree.body:
            if isinstance(node, ast.ImportFrom):
                package, *components = (node.module or "").split(".")
                if package == EXERCISES_DIRECTORY and len(components) == 2:
                    dependencies.append(course.find_dependency(components[1], components[0]))
        return {
            name: exercise
            for exercise in filter(None, dependencies)
            for name in _collect_defined_names(ast.parse(exercise.solution))
        }

    def load_variant(self, text: str) -> ExerciseModule:
        source = compile_source(text, f"<reference {self.exercise.name}>")
        return ExerciseModule(source, self._resolver).execute()


def _collect_defined_names(tree: ast.Module) -> frozenset[str]:
    return frozenset(name for statement in tree.body for name in list_defined_names(statement))
