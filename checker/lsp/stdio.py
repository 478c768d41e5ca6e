"""Runs the server on standard input and output, which nothing else may then use."""

import os
import signal
import sys
from contextlib import suppress
from typing import BinaryIO

from checker.lsp.server import create_server


def serve_stdio() -> int:
    """Serve until `exit` or the end of input. Return the exit status that the protocol defines."""
    if sys.stdin.isatty():
        print("Waiting for an editor on standard input. Ctrl-C stops this.", file=sys.stderr)
    # After a KeyboardInterrupt, pygls would wait for the thread that is reading standard input.
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    server, (reader, writer) = create_server(), _detach_streams()
    try:
        server.start_io(reader, writer)
    finally:
        server.scheduler.stop()
        reader.close()
        with suppress(OSError):  # the editor has closed its end
            writer.close()
    return 0 if server.is_shut_down else 1


def _detach_streams() -> tuple[BinaryIO, BinaryIO]:
    """Move the protocol to descriptors that no `print` reaches and no child process inherits."""
    streams = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
    empty_input = os.open(os.devnull, os.O_RDONLY)
    os.dup2(empty_input, 0)
    os.close(empty_input)
    os.dup2(2, 1)
    return streams
