"""Starts a check when a document is opened or saved, and applies its events to that document."""

import asyncio
from collections.abc import Callable
from pathlib import Path

from msgspec.structs import replace

from checker.catalog import Course
from checker.core.errors import UserError
from checker.core.results import Trace, Verdict
from checker.lsp.check_thread import CheckThread
from checker.lsp.documents import Document, Target
from checker.lsp.lines import decode_lines
from checker.lsp.targets import find_target
from checker.protocol.checks import (
    CheckRequest,
    DiagnosisUpdatedEvent,
    Event,
    FinishedEvent,
    ProgressEvent,
)

# An editor can open every file at once. A save never waits for this limit.
_MAX_RUNNING_COUNT = 2
_MAX_STANDBY_COUNT = 2
# Most checks end sooner, and so never flash an activity message.
_ACTIVITY_DELAY_SECONDS = 0.3


class CheckScheduler:
    def __init__(
        self,
        publish: Callable[[Document], None],
        refresh_shapes: Callable[[], None],
        notify: Callable[[str], None],
    ) -> None:
        """The callbacks send a document's diagnostics, a request to refresh, and a warning."""
        self._publish, self._refresh_shapes, self._notify = publish, refresh_shapes, notify
        # By URI, with the one that the learner used last at the end.
        self.documents: dict[str, Document] = {}
        self._waiting: list[Document] = []
        self._threads: dict[Path, CheckThread] = {}

    def open_document(self, document: Document) -> None:
        self.close_document(document.uri)
        self.documents[document.uri] = document
        if self.resolve_target(document):
            self._waiting.append(document)
            self._start_waiting_checks()

    def change_document(self, document: Document, lines: list[str], version: int) -> None:
        """Check the saved file if the editor has reloaded it, as after `reset`."""
        document.lines, document.version = lines, version
        self._update_trace_ready(document)
        if not document.target:
            return
        self._mark_used(document)
        source, request = (
            document.target.read_source(),
            document.request or document.verdict_request,
        )
        if request and source != request.source and document.has_source(source):
            self.check_document(document)
        else:
            self._publish(document)

    def save_document(self, document: Document) -> None:
        self.check_document(document)
        self._mark_used(document)

    def close_document(self, uri: str) -> None:
        if document := self.documents.pop(uri, None):
            self._detach_target(document, "")

    def stop(self) -> None:
        self.documents.clear()
        self._waiting.clear()
        self._stop_unused_threads()

    def resolve_target(self, document: Document) -> Target | None:
        """Decide again whether `document` may be run, since trust and the course can change."""
        try:
            target, notice = find_target(document.uri, self._reuse_course, self._notify), ""
        except (UserError, OSError) as error:
            target, notice = None, str(error)
        if not target or (document.target and document.target.exercise is not target.exercise):
            self._detach_target(document, notice)
        if target:
            document.target, document.notice = target, ""
            if (course := target.workspace.course).directory not in self._threads:
                thread = CheckThread(course, self._handle_event, self._handle_thread_error)
                self._threads[course.directory] = thread
        return target

    def check_document(self, document: Document) -> None:
        """Check the saved file, unless the same check is already running."""
        if not (target := self.resolve_target(document)):
            return
        try:
            request = _build_request(target)
        except UserError as error:
            self._detach_target(document, str(error))
            return
        previous = document.request
        if previous and previous == replace(request, id=previous.id):
            return
        if document in self._waiting:
            self._waiting.remove(document)
        thread, document.request = self._get_thread(target), request
        thread.submit(request)
        if previous:  # second, so that the new check does not wait for a kill
            thread.cancel(previous)
        asyncio.get_running_loop().call_later(
            _ACTIVITY_DELAY_SECONDS, self._show_activity, document, request, "Checking…"
        )
        self._update_trace_ready(document)

    def _handle_event(self, request: CheckRequest, event: Event) -> None:
        """Ignore the events of a request that a later save has replaced."""
        document = next((item for item in self.documents.values() if item.request is request), None)
        if not (document and document.target):
            return
        match event:
            case ProgressEvent():
                self._show_activity(document, request, f"Training… {event.text}")
            case Verdict():
                self._apply_verdict(document, request, event)
                document.target.workspace.record_verdicts([(request, event)])
            case DiagnosisUpdatedEvent(verdict=verdict) if document.verdict:
                document.verdict = replace(verdict, output=document.verdict.output)
                self._publish(document)
            case Trace():
                document.trace = event
                self._refresh_shapes()
            case FinishedEvent():
                document.request = None
                self._update_trace_ready(document)
                if not document.trace.entries:  # the previous save's shapes are still shown
                    self._refresh_shapes()
                self._set_standby(document.target)
                self._start_waiting_checks()

    def _apply_verdict(self, document: Document, request: CheckRequest, verdict: Verdict) -> None:
        document.verdict, document.verdict_request = verdict, request
        document.checked_lines = decode_lines(request.source)
        document.trace, document.activity = Trace(), ""
        if verdict.passed:
            document.hint_level = 0
        self._publish(document)

    def _show_activity(self, document: Document, request: CheckRequest, activity: str) -> None:
        if document.request is request and document.verdict_request is not request:
            document.activity = activity
            self._publish(document)

    def _update_trace_ready(self, document: Document) -> None:
        is_current = not document.request and document.has_lines(document.checked_lines)
        if is_current or not document.target:
            document.trace_ready.set()
        else:
            document.trace_ready.clear()

    def _start_waiting_checks(self) -> None:
        documents = self.documents.values()
        while self._waiting and sum(bool(item.request) for item in documents) < _MAX_RUNNING_COUNT:
            self.check_document(self._waiting.pop())

    def _mark_used(self, document: Document) -> None:
        """Have a worker ready by the time that the learner saves `document`."""
        if next(reversed(self.documents)) != document.uri:
            self.documents[document.uri] = self.documents.pop(document.uri)
            if document.target and not document.request:
                self._set_standby(document.target)

    def _set_standby(self, target: Target) -> None:
        thread, documents = self._get_thread(target), self._list_documents(target.workspace.course)
        exercises = [item.target.exercise for item in reversed(documents) if item.target]
        thread.set_standby(exercises[:_MAX_STANDBY_COUNT])

    def _detach_target(self, document: Document, notice: str) -> None:
        """Cancel the check of `document`, and replace all that it shows with `notice`."""
        needs_publishing = document.target or document.notice or notice
        if document.target and document.request:
            self._get_thread(document.target).cancel(document.request)
        if document in self._waiting:
            self._waiting.remove(document)
        had_shapes = bool(document.trace.entries)
        document.reset(notice)
        self._stop_unused_threads()
        if needs_publishing:
            self._publish(document)
        if had_shapes:
            self._refresh_shapes()
        asyncio.get_running_loop().call_soon(self._start_waiting_checks)

    def _handle_thread_error(self, thread: CheckThread, error: Exception) -> None:
        if self._threads.get(thread.course.directory) is thread:
            reason = str(error) if isinstance(error, UserError) else f"{error!r}."
            for document in self._list_documents(thread.course):
                self._detach_target(document, f"{reason} Save to try again.")

    def _stop_unused_threads(self) -> None:
        for directory, thread in list(self._threads.items()):
            if not self._list_documents(thread.course):
                self._threads.pop(directory).stop()

    def _list_documents(self, course: Course) -> list[Document]:
        documents = self.documents.values()
        return [
            item for item in documents if item.target and item.target.workspace.course is course
        ]

    def _get_thread(self, target: Target) -> CheckThread:
        return self._threads[target.workspace.course.directory]

    def _reuse_course(self, course: Course) -> Course:
        thread = self._threads.get(course.directory)
        return thread.course if thread else course


def _build_request(target: Target) -> CheckRequest:
    workspace, exercise = target
    return CheckRequest.from_source(
        exercise,
        target.read_source(),
        defer_localization=True,
        include_trace=True,
        reveal_fix=workspace.has_seen_last_hint(exercise),
    )
