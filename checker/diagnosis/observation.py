"""Runs one example on a new, unaltered copy of a file, and inspects it before chosen statements."""

import ast
import sys
from collections import Counter, defaultdict
from collections.abc import Callable, Mapping
from contextlib import suppress
from types import FrameType
from typing import Any

from checker.diagnosis.parsed_source import parse_source
from checker.diagnosis.scopes import Scope
from checker.evaluation.examples import Example
from checker.evaluation.modules import ExerciseModule

# Inspecting every iteration of a long loop would delay the verdict.
_MAX_VISIT_COUNT = 4

# Takes the variables just before a statement runs, and returns a false value to report nothing.
type Inspector[Result] = Callable[[Scope], Result | None]
type Tracer = Callable[[FrameType, str, object], Any]


def inspect_run[Result](
    example: Example, module: ExerciseModule, inspectors: Mapping[ast.AST, Inspector[Result]]
) -> dict[ast.AST, Result]:
    """Return the first result of each inspector, in the order in which their nodes were reached.

    The keys of `inspectors` are nodes of `parse_source(module.source.text)`.
    """
    if not inspectors:
        return {}
    source = parse_source(module.source.text)
    nodes_by_line = defaultdict[int, list[ast.AST]](list)
    for node in inspectors:
        statement = source.find_enclosing(node, ast.stmt)
        if isinstance(statement, ast.FunctionDef):  # a decorator acts when the body starts
            statement = (
                statement.body[:2][-1] if ast.get_docstring(statement) else statement.body[0]
            )
        if statement:
            nodes_by_line[statement.lineno].append(node)
    results: dict[ast.AST, Result] = {}
    visit_counts = Counter[ast.AST]()

    def trace_frame(frame: FrameType, event: str, _: object) -> Any:
        for node in nodes_by_line.get(frame.f_lineno, ()) if event == "line" else ():
            visit_counts[node] += 1
            if node not in results and visit_counts[node] <= _MAX_VISIT_COUNT:
                scope = Scope(source, {**frame.f_globals, **frame.f_locals})
                with suppress(Exception):  # it would surface in the learner's code
                    if result := inspectors[node](scope):
                        results[node] = result
        return trace_frame if frame.f_code.co_filename == module.source.filename else None

    run_with_tracer(example, module, trace_frame)
    return results


def run_with_tracer(example: Example, module: ExerciseModule, tracer: Tracer) -> None:
    """Run `example` on a new copy of `module`, with `tracer` passed to `sys.settrace`."""
    module, previous_tracer = module.reload(), sys.gettrace()
    sys.settrace(tracer)
    try:
        example.run(module)
    finally:
        sys.settrace(previous_tracer)
