"""`lsp`."""

from typing import Annotated

import typer

lazy from checker.lsp.stdio import serve_stdio


def run_language_server(
    stdio: Annotated[
        bool, typer.Option("--stdio", help="Accepted for editors that pass it; the default.")
    ] = False,
) -> None:
    """Serve an editor over the Language Server Protocol."""
    raise typer.Exit(serve_stdio())
