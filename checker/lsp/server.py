"""The protocol's methods. All of them run on one event loop."""

import asyncio
import importlib.metadata
from collections.abc import Callable
from contextlib import suppress
from typing import Any

from lsprotocol import types
from pygls.capabilities import get_capability  # type: ignore[attr-defined]
from pygls.exceptions import JsonRpcInvalidParams
from pygls.lsp.server import LanguageServer

from checker.core.text import escape_control_characters
from checker.lsp.diagnostics import build_diagnostics
from checker.lsp.documents import Document
from checker.lsp.hints import SHOW_HINT_COMMAND, list_hint_actions
from checker.lsp.hover import build_hover
from checker.lsp.lines import split_lines
from checker.lsp.scheduler import CheckScheduler
from checker.lsp.shapes import build_inlay_hints, has_lost_variable

# Helix abandons a request after 20 seconds.
_TRACE_TIMEOUT_SECONDS = 15
_MIN_LINE_WIDTH = 20


class ExerciseServer(LanguageServer):
    def __init__(self) -> None:
        version = importlib.metadata.version("neuronlings")
        # pygls applies an incremental change to the wrong line after a form feed or U+2028.
        super().__init__("neuronlings", version, types.TextDocumentSyncKind.Full)
        self.scheduler = CheckScheduler(self.publish, self.refresh_shapes, self.show_warning)
        self.line_width: int | None = None
        self.is_shut_down = False
        self._sent_warnings: set[str] = set()

    @property
    def can_refresh_shapes(self) -> bool:
        capabilities = self.client_capabilities
        return bool(get_capability(capabilities, "workspace.inlay_hint.refresh_support"))

    def publish(self, document: Document) -> None:
        diagnostics = build_diagnostics(document, self.line_width)
        params = types.PublishDiagnosticsParams(document.uri, diagnostics, document.version)
        self.text_document_publish_diagnostics(params)

    def refresh_shapes(self) -> None:
        if self.can_refresh_shapes:
            self.workspace_inlay_hint_refresh(None)

    def show_warning(self, message: str) -> None:
        if message not in self._sent_warnings:
            self._sent_warnings.add(message)
            text = escape_control_characters(message)
            self.window_show_message(types.ShowMessageParams(types.MessageType.Warning, text))

    def find_document(self, identifier: types.TextDocumentIdentifier) -> Document | None:
        return self.scheduler.documents.get(identifier.uri)


def create_server() -> ExerciseServer:
    server = ExerciseServer()
    handlers: dict[str, Callable[..., Any]] = {
        types.INITIALIZE: _read_options,
        types.SHUTDOWN: _shut_down,
        types.TEXT_DOCUMENT_DID_OPEN: _open_document,
        types.TEXT_DOCUMENT_DID_CHANGE: _change_document,
        types.TEXT_DOCUMENT_DID_SAVE: _save_document,
        types.TEXT_DOCUMENT_DID_CLOSE: _close_document,
        types.TEXT_DOCUMENT_INLAY_HINT: _list_inlay_hints,
        types.TEXT_DOCUMENT_HOVER: _get_hover,
        types.TEXT_DOCUMENT_CODE_ACTION: _list_code_actions,
    }
    for method, handler in handlers.items():
        server.feature(method)(handler)
    server.command(SHOW_HINT_COMMAND)(_show_hint)
    return server


def _read_options(server: ExerciseServer, params: types.InitializeParams) -> None:
    match params.initialization_options:
        case {"lineWidth": int(line_width)}:
            server.line_width = max(line_width, _MIN_LINE_WIDTH)


def _shut_down(server: ExerciseServer, _: None) -> None:
    server.is_shut_down = True
    server.scheduler.stop()


def _open_document(server: ExerciseServer, params: types.DidOpenTextDocumentParams) -> None:
    item, codec = params.text_document, server.workspace.position_codec
    server.scheduler.open_document(Document(item.uri, item.version, split_lines(item.text), codec))


def _change_document(server: ExerciseServer, params: types.DidChangeTextDocumentParams) -> None:
    item = params.text_document
    if document := server.scheduler.documents.get(item.uri):
        lines = split_lines(server.workspace.get_text_document(item.uri).source)
        server.scheduler.change_document(document, lines, item.version)


def _save_document(server: ExerciseServer, params: types.DidSaveTextDocumentParams) -> None:
    if document := server.find_document(params.text_document):
        server.scheduler.save_document(document)


def _close_document(server: ExerciseServer, params: types.DidCloseTextDocumentParams) -> None:
    server.scheduler.close_document(params.text_document.uri)


async def _list_inlay_hints(
    server: ExerciseServer, params: types.InlayHintParams
) -> list[types.InlayHint]:
    """An editor that cannot refresh, such as Helix, asks after an edit and not after a save.

    So its answer waits for the next trace. Meanwhile it moves the previous hints with their text.
    """
    if not (document := server.find_document(params.text_document)):
        return []
    if not server.can_refresh_shapes and (document.request or not has_lost_variable(document)):
        with suppress(TimeoutError):
            await asyncio.wait_for(document.trace_ready.wait(), _TRACE_TIMEOUT_SECONDS)
    if document.sent_trace != document.trace and (task := asyncio.current_task()):
        document.sent_trace = document.trace
        # If Neovim redraws between a refresh and its answer, it keeps the old hints until the next.
        task.add_done_callback(lambda _: server.refresh_shapes())
    return build_inlay_hints(document, params.range)


def _get_hover(server: ExerciseServer, params: types.HoverParams) -> types.Hover | None:
    if not (document := server.find_document(params.text_document)):
        return None
    formats = get_capability(server.client_capabilities, "text_document.hover.content_format")
    use_markdown = types.MarkupKind.Markdown in (formats or ())
    return build_hover(document, params.position, use_markdown=use_markdown)


def _list_code_actions(
    server: ExerciseServer, params: types.CodeActionParams
) -> list[types.CodeAction]:
    document = server.find_document(params.text_document)
    return list_hint_actions(document, params.context) if document else []


def _show_hint(server: ExerciseServer, uri: str, level: int) -> None:
    """Show and record the hint `level`, or with 0 hide the open one."""
    document = server.scheduler.documents.get(uri)
    if not (document and (target := server.scheduler.resolve_target(document))):
        raise JsonRpcInvalidParams(f"{uri} is not an open exercise in a trusted workspace.")
    workspace, exercise = target
    if not 0 <= level <= (next_level := workspace.get_next_hint_level(exercise)):
        raise JsonRpcInvalidParams(f"level={level} must be from 0 to {next_level}.")
    document.hint_level, had_seen_last_hint = level, workspace.has_seen_last_hint(exercise)
    server.publish(document)
    if level:
        workspace.record_hint(exercise, level)
    if workspace.has_seen_last_hint(exercise) and not had_seen_last_hint:
        server.scheduler.check_document(document)  # which now reveals a fix, if it finds one
