"""Tells which edits an example can notice: those to the code that it executes."""

import ast
from types import FrameType
from typing import Any

from checker.diagnosis.observation import run_with_tracer
from checker.diagnosis.parsed_source import iter_statements
from checker.evaluation.examples import Example
from checker.evaluation.modules import ExerciseModule
from checker.evaluation.mutations import Mutation


class Coverage:
    def __init__(self, example: Example, module: ExerciseModule, tree: ast.Module) -> None:
        """Run `example` on a new copy of `module`, whose syntax tree is `tree`."""
        lines = _collect_executed_lines(example, module)
        self._unreached_nodes: set[ast.AST] = set()
        # With no executed line, the example may have run the code in another process.
        for function in iter_statements(tree) if lines else ():
            if isinstance(function, ast.FunctionDef):
                self._unreached_nodes.update(_list_unreached_nodes(function, lines))

    def is_reached(self, edit: Mutation) -> bool:
        """Return False only if the example gives the same outcome with `edit` as without it."""
        return edit.location.node not in self._unreached_nodes


def _collect_executed_lines(example: Example, module: ExerciseModule) -> set[int]:
    lines: set[int] = set()

    def trace_frame(frame: FrameType, event: str, _: object) -> Any:
        if event == "line":
            lines.add(frame.f_lineno)
        return trace_frame if frame.f_code.co_filename == module.source.filename else None

    run_with_tracer(example, module, trace_frame)
    return lines


def _list_unreached_nodes(function: ast.FunctionDef, lines: set[int]) -> list[ast.AST]:
    def is_executed(statement: ast.stmt) -> bool:
        return not lines.isdisjoint(range(statement.lineno, (statement.end_lineno or 0) + 1))

    if not any(map(is_executed, function.body)):
        return [node for statement in function.body for node in ast.walk(statement)]
    # An edit to an unreached statement can move it, or change which variables are local.
    return [
        node
        for statement in iter_statements(function)
        if not is_executed(statement)
        for node in ast.walk(statement)
        if isinstance(node, ast.expr)
    ]
