"""The root command group, which avoids typer's import of pydantic where nothing needs converting.

That import takes as long as a whole check on the shared server.
"""

from contextlib import suppress
from typing import Any

from typer.core import TyperGroup


class RootGroup(TyperGroup):
    def parse_args(self, ctx: Any, args: list[str]) -> list[str]:
        _defer_converters(self.get_params(ctx))
        return super().parse_args(ctx, args)

    def resolve_command(self, ctx: Any, args: list[str]) -> Any:
        name, command, arguments = super().resolve_command(ctx, args)
        _defer_converters(command.get_params(ctx) if command else [])
        return name, command, arguments


def _defer_converters(parameters: list[Any]) -> None:
    with suppress(AttributeError):  # a typer without this hook is only slower
        for parameter in parameters:
            parameter.get_runtime_param = _LazyConverter(parameter)


class _LazyConverter:
    """Builds typer's converter only for a value that is neither absent nor a plain string."""

    def __init__(self, parameter: Any) -> None:
        self._get_converter = parameter.get_runtime_param
        self._is_text = parameter.type_descriptor.annotation is str

    def __call__(self) -> _LazyConverter:
        return self

    def coerce(self, value: object, **context: object) -> object:
        if value is None or (self._is_text and isinstance(value, str)):
            return value
        return self._get_converter().coerce(value, **context)
