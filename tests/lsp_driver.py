"""Drives the real `neuronlings lsp` as an editor does. The benchmark uses it too."""

import json
import subprocess
import threading
import time
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from itertools import count
from pathlib import Path
from typing import Any, Self

type Json = dict[str, Any]

TIMEOUT_SECONDS = 90
CAPABILITIES: Json = {
    "workspace": {"inlayHint": {"refreshSupport": True}},
    "textDocument": {"hover": {"contentFormat": ["markdown"]}},
}


class LspDriver:
    """A strict client: anything on standard output that is not a message fails the next wait."""

    def __init__(
        self,
        command: Sequence[str],
        cwd: Path,
        env: Mapping[str, str],
        capabilities: Json = CAPABILITIES,
    ) -> None:
        pipe = subprocess.PIPE
        self.process = subprocess.Popen(command, cwd=cwd, env=env, stdin=pipe, stdout=pipe)
        assert self.process.stdin and self.process.stdout
        self._input, self._output = self.process.stdin, self.process.stdout
        self.messages: list[Json] = []
        # The number of messages that had arrived at the last notification to the server.
        self._start_index = 0
        self._is_output_closed = False
        self._ids, self._condition, self._lock = count(1), threading.Condition(), threading.Lock()
        self._thread = threading.Thread(target=self._read_messages)
        self._thread.start()
        self.request("initialize", {"processId": None, "capabilities": capabilities})
        self.notify("initialized", {})

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close_input()
        self.process.wait(TIMEOUT_SECONDS)
        self._thread.join()
        self._output.close()

    def close_input(self) -> None:
        with self._lock, suppress(OSError):
            self._input.close()

    def notify(self, method: str, params: Json | None = None) -> None:
        self._start_index = len(self.messages)
        self._send({"method": method, "params": params})

    def start_request(self, method: str, params: Json | None = None) -> int:
        self._send({"id": (request_id := next(self._ids)), "method": method, "params": params})
        return request_id

    def wait_for_response(self, request_id: int) -> Json:
        return self._wait_for_message(lambda message: message.get("id") == request_id, 0)

    def request(self, method: str, params: Json | None = None) -> Any:
        response = self.wait_for_response(self.start_request(method, params))
        if "error" in response:
            raise ValueError(response["error"]["message"])
        return response["result"]

    def open(self, path: Path, text: str | None = None) -> None:
        """Open `path` with `text` in the buffer; by default, the file's."""
        text = path.read_bytes().decode("utf-8-sig") if text is None else text
        item = {"uri": path.as_uri(), "languageId": "python", "version": 0, "text": text}
        self.notify("textDocument/didOpen", {"textDocument": item})

    def edit(self, path: Path, text: str) -> None:
        item = {"uri": path.as_uri(), "version": next(self._ids)}
        params = {"textDocument": item, "contentChanges": [{"text": text}]}
        self.notify("textDocument/didChange", params)

    def save(self, path: Path, text: str) -> None:
        """Write the file before the edit is sent, as Neovim does when a save follows a key."""
        path.write_bytes(text.encode())
        self.edit(path, text)
        self._send({"method": "textDocument/didSave", "params": identify_document(path)})

    def close(self, path: Path) -> None:
        self.notify("textDocument/didClose", identify_document(path))

    def wait_for_diagnostics(self, path: Path, text: str = "") -> list[Json]:
        """Return the first list, since the last notification, in which `text` occurs."""
        return self._wait_for_diagnostics(path, lambda items: text in json.dumps(items))

    def wait_for_verdict(self, path: Path, status: str | None = None) -> Json:
        def is_verdict(item: Json) -> bool:
            return "code" in item and status in (None, item["code"])

        diagnostics = self._wait_for_diagnostics(path, lambda items: any(map(is_verdict, items)))
        return next(filter(is_verdict, diagnostics))

    def wait_for_refresh(self) -> None:
        method = "workspace/inlayHint/refresh"
        self._wait_for_message(lambda message: message.get("method") == method, self._start_index)

    def list_published(self, path: Path) -> list[list[Json]]:
        """Return every list of diagnostics for `path`, once the server has read all its input."""
        self.get_hover(path, 0, 0)
        messages = (message for message in self.messages if _is_published(message, path))
        return [message["params"]["diagnostics"] for message in messages]

    def start_inlay_request(self, path: Path) -> int:
        params = identify_document(path) | {"range": _build_range(10_000)}
        return self.start_request("textDocument/inlayHint", params)

    def get_inlay_hints(self, path: Path, request_id: int | None = None) -> list[Sequence[object]]:
        """Return each hint's line, character and label."""
        hints = self.wait_for_response(request_id or self.start_inlay_request(path))["result"]
        return [(*hint["position"].values(), hint["label"]) for hint in hints]

    def get_hover(self, path: Path, line: int, character: int) -> str | None:
        params = identify_document(path) | {"position": {"line": line, "character": character}}
        hover = self.request("textDocument/hover", params)
        return hover["contents"]["value"] if hover else None

    def get_actions(self, path: Path, only: list[str] | None = None) -> dict[str, Json]:
        """Return the commands of the code actions, by title."""
        context = {"diagnostics": [], "only": only}
        params = identify_document(path) | {"range": _build_range(0), "context": context}
        actions = self.request("textDocument/codeAction", params)
        return {action["title"]: action["command"] for action in actions}

    def run_command(self, command: Json) -> None:
        self._start_index = len(self.messages)
        params = {"command": command["command"], "arguments": command["arguments"]}
        self.request("workspace/executeCommand", params)

    def _wait_for_diagnostics(
        self, path: Path, predicate: Callable[[list[Json]], bool]
    ) -> list[Json]:
        def is_match(message: Json) -> bool:
            return _is_published(message, path) and predicate(message["params"]["diagnostics"])

        return list(self._wait_for_message(is_match, self._start_index)["params"]["diagnostics"])

    def _wait_for_message(self, predicate: Callable[[Json], bool], start_index: int) -> Json:
        deadline = time.monotonic() + TIMEOUT_SECONDS
        with self._condition:
            while not (message := next(filter(predicate, self.messages[start_index:]), None)):
                if self._is_output_closed or not self._condition.wait(deadline - time.monotonic()):
                    raise TimeoutError(f"no matching message; the last were {self.messages[-5:]}")
            return message

    def _send(self, message: Json) -> None:
        body = json.dumps({"jsonrpc": "2.0"} | message).encode()
        with self._lock, suppress(OSError, ValueError):  # the server has exited
            self._input.write(b"Content-Length: %d\r\n\r\n%s" % (len(body), body))
            self._input.flush()

    def _read_messages(self) -> None:
        try:
            while header := self._output.readline():
                length = int(header.removeprefix(b"Content-Length: "))
                while self._output.readline().strip():
                    pass
                message = json.loads(self._output.read(length))
                with self._condition:
                    self.messages.append(message)
                    self._condition.notify_all()
                if "method" in message and "id" in message:
                    self._send({"id": message["id"], "result": None})
        finally:
            with self._condition:
                self._is_output_closed = True
                self._condition.notify_all()


def identify_document(path: Path) -> Json:
    return {"textDocument": {"uri": path.as_uri()}}


def _is_published(message: Json, path: Path) -> bool:
    is_diagnostics = message.get("method") == "textDocument/publishDiagnostics"
    return is_diagnostics and message["params"]["uri"] == path.as_uri()


def _build_range(last_line: int) -> Json:
    return {"start": {"line": 0, "character": 0}, "end": {"line": last_line, "character": 0}}
