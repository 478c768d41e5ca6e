"""Finds the lines of a solution that a hint, the lesson or the starter reveals."""

import ast
import io
import re
import tokenize
from collections.abc import Iterator

from checker.catalog import Exercise
from checker.catalog.gaps import find_gap_lines

# A shorter line, not counting whitespace, is too common to reveal anything.
MIN_REVEALING_LENGTH = 12
# Lines that only name an API or the order of results, which a lesson or a task has to state.
_NAMES_ONLY = re.compile(
    r"""
      (with\ )? [\w.]+ \(\) (\.\w+\(\))? [:,]?  # loss.backward()
    | (return\ )? [\w.]+ \(                    # return nn.Sequential(
    | return\ [(\[]? \w+ (,\ \w+)* [)\]]?      # return dW, db
    """,
    re.VERBOSE,
)


def find_leaks(exercise: Exercise, lesson: str) -> Iterator[str]:
    """Yield a problem for each revealing line of a gap that occurs in text the learner reads."""
    starter_code, starter_prose = _split_code_and_prose(exercise.starter)
    texts = {
        "a hint": "\n".join(exercise.config.hints),
        "the lesson": lesson,
        "the starter's docstring or a comment": starter_prose,
    }
    solution_lines = exercise.solution.split("\n")
    for line_number in sorted(find_gap_lines(exercise.annotated_source)):
        line = solution_lines[line_number - 1].partition("#")[0].strip()
        code = _remove_whitespace(line.removeprefix("return "))
        is_revealing = len(code) >= MIN_REVEALING_LENGTH and not _NAMES_ONLY.fullmatch(line)
        if is_revealing and code not in _remove_whitespace(starter_code):
            for label, text in texts.items():
                if code in _remove_whitespace(text):
                    yield f"{label} holds the solution's line {line_number}: {line}"


def _split_code_and_prose(source: str) -> tuple[str, str]:
    """Return the code of `source`, and its docstrings and comments."""
    expressions = (node for node in ast.walk(ast.parse(source)) if isinstance(node, ast.Expr))
    docstring_lines = {node.lineno for node in expressions if isinstance(node.value, ast.Constant)}
    code, prose = list[str](), list[str]()
    for token in tokenize.generate_tokens(io.StringIO(source).readline):
        is_docstring = token.type == tokenize.STRING and token.start[0] in docstring_lines
        is_prose = is_docstring or token.type == tokenize.COMMENT
        (prose if is_prose else code).append(token.string.removeprefix("#"))
    return "".join(code), "\n".join(prose)


def _remove_whitespace(text: str) -> str:
    return "".join(text.split())
