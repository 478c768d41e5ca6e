"""`server status` and `server stop`."""

import typer

from checker.commands.context import AppContext
from checker.commands.parameters import JsonOption
lazy from checker.client.control import find_running_server
lazy from checker.client.shared import is_sharing_enabled
lazy from checker.reports.json_output import format_json

_NOT_RUNNING_MESSAGE = "No check server is running."


def show_server_status(context: typer.Context, as_json: JsonOption = False) -> None:
    """Show whether it is running. The exit status is 1 if it is not."""
    app: AppContext = context.obj
    if not (server := find_running_server()):
        if as_json:
            print(format_json({"running": False}))
        elif is_sharing_enabled():
            app.print_message(f"{_NOT_RUNNING_MESSAGE} The next check starts one.")
        else:
            app.print_message(f"{_NOT_RUNNING_MESSAGE} NEURONLINGS_SERVER or CI turns it off.")
        raise typer.Exit(1)
    record, memory_mb = server.record, round(server.measure_memory() / 1e6)
    fields = {
        "pid": record.pid,
        "address": record.address,
        "course": record.course_directory,
        "memory_mb": memory_mb,
    }
    if as_json:
        print(format_json({"running": True, **fields}))
        return
    app.print_message(
        f"The check server is running, with pid {record.pid} and {memory_mb} MB of memory.\n"
        f"  course   {record.course_directory}\n  address  {record.address}"
    )


def stop_server(context: typer.Context) -> None:
    """Stop it now. The next check starts another."""
    app: AppContext = context.obj
    if server := find_running_server():
        server.stop()
    app.print_message("The check server was stopped." if server else _NOT_RUNNING_MESSAGE)
