"""Reads and validates a course's TOML files. Every error names its file and line."""

import re
import tomllib
from contextlib import suppress
from pathlib import Path

import msgspec

from checker.core.errors import UserError


class CourseError(UserError):
    def __init__(self, path: Path, message: str, line: int | None = None) -> None:
        location = f"{path}:{line}" if line else path
        super().__init__(f"{location}: {message}")

    @classmethod
    def at_value(cls, path: Path, value: str, message: str) -> CourseError:
        """Locate the error at the last line of `path` that holds `value` as a string or a key."""
        pattern = re.compile(rf"""["'.\[]{re.escape(value)}["'\]]""")
        lines = enumerate(read_course_text(path).split("\n"), 1)
        numbers = [number for number, line in lines if pattern.search(line)]
        return cls(path, message, max(numbers, default=1))


def read_course_text(path: Path) -> str:
    try:
        return path.read_text(encoding="utf-8-sig")
    except OSError as error:
        message = f"the course needs this file, which cannot be read ({error.strerror})."
        raise CourseError(path, message) from error
    except UnicodeDecodeError as error:
        line = error.object[: error.start].count(b"\n") + 1
        raise CourseError(path, "this file is not UTF-8. Save it as UTF-8.", line) from error


def load_toml[T](path: Path, schema: type[T], *, optional: bool = False) -> T:
    """Return the file as an instance of `schema`. An `optional` file that is missing is empty."""
    text = "" if optional and not path.exists() else read_course_text(path)
    try:
        return _decode_toml(text, schema)
    except tomllib.TOMLDecodeError as error:
        raise CourseError(path, f"this is not valid TOML: {error.msg}.", error.lineno) from error
    except msgspec.ValidationError as error:
        line = _find_error_line(text, schema, str(error))
        raise CourseError(path, f"{error}.", line) from error


def _decode_toml[T](text: str, schema: type[T]) -> T:
    return msgspec.convert(tomllib.loads(text), schema, str_keys=True)


def _find_error_line(text: str, schema: type[object], message: str) -> int:
    """Return the first line of the statement that causes the validation error `message`.

    TOML parsers report no positions, so trailing lines are removed until the error changes.
    """
    lines = text.split("\n")
    for line_count in reversed(range(len(lines))):
        with suppress(tomllib.TOMLDecodeError):  # the prefix ends inside a multi-line value
            try:
                _decode_toml("\n".join(lines[:line_count]), schema)
            except msgspec.ValidationError as error:
                if str(error) == message:
                    continue
            return line_count + 1
    return 1
