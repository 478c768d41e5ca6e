"""Watch mode's event loop: a save starts a check, and the check's events update the screen."""

import importlib
import time
from functools import cached_property

from checker.catalog import Exercise
from checker.catalog.source import find_first_gap_line
from checker.client.checks import CheckClient, RequestQueue
from checker.core.results import Verdict
from checker.protocol.checks import CheckRequest, Event, FiguresEvent, FinishedEvent
from checker.rendering.links import is_editor_terminal
from checker.tui.terminal import Terminal
from checker.tui.watch.requests import build_watch_request
from checker.tui.watch.saves import FileEventWaiter, SaveDetector
from checker.tui.watch.state import Activity, WatchState
from checker.tui.watch.view import WatchView
from checker.workspace import Workspace
lazy from checker.tui.editor import BackgroundOpener

_BUSY_POLL_SECONDS = 0.01
# Wake-ups are most of an idle watcher's CPU time.
_IDLE_POLL_SECONDS = 0.04
# Most checks end sooner, and so never flash an activity line.
_BUSY_INDICATOR_DELAY_SECONDS = 0.25


class WatchApp:
    state: WatchState

    def __init__(
        self,
        terminal: Terminal,
        workspace: Workspace,
        client: CheckClient,
        request: CheckRequest,
        timeout_seconds: float | None,
        notices: list[str],
        *,
        use_editor: bool,
    ) -> None:
        """`request` is already submitted. `notices` is the queue that `workspace` notifies.

        With `use_editor`, each exercise opens in the editor that this terminal is part of.
        """
        self.terminal, self.workspace = terminal, workspace
        self.view = WatchView(terminal, workspace.root)
        self._use_editor = use_editor and is_editor_terminal()
        self.saves = SaveDetector(workspace)
        self.other_saved_exercise: Exercise | None = None
        self._client, self._timeout_seconds, self._notices = client, timeout_seconds, notices
        self._request, self._request_time = request, time.monotonic()
        self._file_events = FileEventWaiter()
        self._queue: RequestQueue | None = None
        self._is_new_pass = False
        exercise = client.get_exercise(request)
        self._show_exercise(exercise, is_new_chapter=exercise is exercise.chapter.exercises[0])

    def wait_for_key(self) -> str:
        """Keep the screen up to date until a key is pressed, and return that key."""
        self._paint()
        while True:
            timeout = _BUSY_POLL_SECONDS if self._client.is_busy else 0
            for request, event in self._client.poll_events(timeout):
                if request is self._request:
                    self._handle_event(event)
                elif self._queue:
                    self._handle_queue_event(self._queue, request, event)
            if key := self.terminal.read_key(0):
                return key
            previous_state = self.state
            self._poll_changes()
            if self.terminal.update_size() or self._notices or self.state != previous_state:
                self._paint()
            if not self._client.is_busy:
                self._file_events.wait(_IDLE_POLL_SECONDS)

    def open_exercise(self, exercise: Exercise) -> None:
        self._submit_request(exercise)
        self._show_exercise(exercise, exercise.chapter is not self.state.exercise.chapter)

    def start_check(self) -> None:
        self._submit_request(self.state.exercise)
        self.state = self.state.start_check()

    def check_all(self) -> None:
        """Check every exercise that the learner has started."""
        self._cancel_queue()
        workspace, timeout_seconds = self.workspace, self._timeout_seconds
        requests = [
            CheckRequest.from_source(exercise, workspace.read_source(exercise), timeout_seconds)
            for exercise in workspace.course.exercises
            if not workspace.is_untouched(exercise)
        ]
        self._queue = RequestQueue(self._client, requests)
        self._show_queue_progress(self._queue)

    def toggle_trace(self) -> None:
        is_visible = self.state.traced_source is not None
        self.state = self.state.set_traced_source(None if is_visible else self._request.source)

    def close_question(self, choice_index: int | None = None) -> None:
        """Answer the open question, if any, or with None dismiss it. It is not asked again."""
        if question_id := self.state.question_id:
            if choice_index is not None:
                self.state = self.state.answer_question(choice_index)
            self.state = self.state.set_question(None)
            self.workspace.record_question_seen(question_id)

    def find_gap_line(self) -> int:
        exercise = self.state.exercise
        source = self.workspace.read_source(exercise)
        return find_first_gap_line(source if isinstance(source, bytes) else b"", exercise.starter)

    def has_workspace(self) -> bool:
        """Return whether the workspace's root still exists, and update the state to match."""
        root = self.workspace.root
        self.state = self.state.set_missing_root(None if root.is_dir() else root)
        return self.state.missing_root is None

    @cached_property
    def _opener(self) -> BackgroundOpener:
        return BackgroundOpener(self.workspace.root)

    def _paint(self, *, force: bool = False) -> None:
        if self._notices:
            self.state = self.state.show_notice(" ".join(dict.fromkeys(self._notices)))
            self._notices.clear()
        self.terminal.paint(self.view.render_frame(self.state), force=force)

    def _show_exercise(self, exercise: Exercise, is_new_chapter: bool) -> None:
        workspace, chapter = self.workspace, exercise.chapter
        self.state = WatchState(
            exercise,
            workspace.get_statuses(),
            workspace.is_untouched(exercise),
            assignment=tuple(workspace.assignment),
        )
        self.other_saved_exercise = None
        if is_new_chapter and self.state.is_untouched:
            notice = f"Chapter {chapter.number}: {chapter.title}. Press t for its lesson."
            self.state = self.state.show_notice(notice)
        self._paint()
        workspace.set_current_exercise(exercise)
        if self._use_editor and (workspace.root / exercise.path).is_file():
            self._opener.open_file(exercise.path, self.find_gap_line())

    def _submit_request(self, exercise: Exercise) -> None:
        self._cancel_queue()
        request = build_watch_request(self.workspace, exercise, self._timeout_seconds)
        self._client.submit(request)
        self._client.cancel(self._request)  # second, so that the new check does not wait for a kill
        self._request, self._request_time = request, time.monotonic()

    def _poll_changes(self) -> None:
        has_changed = self.saves.has_changed(self.state.exercise, self._request.source)
        if (has_changed or self.state.missing_root) and not self.has_workspace():
            return
        if has_changed:
            self.start_check()
            self.close_question()
        is_slow = time.monotonic() - self._request_time > _BUSY_INDICATOR_DELAY_SECONDS
        if self.state.is_running and is_slow and not self.state.activity:
            self.state = self.state.set_activity(Activity(self._get_activity_label()))
        if exercise := self.saves.find_other_saved_exercise(self.state.exercise):
            self.other_saved_exercise = exercise
            notice = f"You saved {exercise.name}, which is not on screen. To go to it: l, enter."
            self.state = self.state.set_statuses(self.workspace.get_statuses()).show_notice(notice)

    def _get_activity_label(self) -> str:
        runtime = self.state.exercise.runtime
        if not (runtime.imports and self._client.is_loading(self._request)):
            return "Running…"
        packages = [name for ancestor in runtime.lineage for name in ancestor.config.packages]
        return f"Loading {(packages or runtime.imports)[0]}, once…"

    def _handle_event(self, event: Event) -> None:
        exercise = self.state.exercise
        had_passed = self.state.statuses[exercise.name] == "passed"
        self.state = self.state.apply_event(event)
        if isinstance(event, Verdict) and self.state.traced_source is not None:
            self.state = self.state.set_traced_source(self._request.source)
        elif isinstance(event, FiguresEvent):
            self.state = self.state.set_question(self._select_question())
        self._paint(force=isinstance(event, Verdict))
        if isinstance(event, Verdict):
            self._is_new_pass = event.passed and not had_passed
            self.workspace.record_verdicts([(self._request, event)])
        elif isinstance(event, FinishedEvent):
            self._prepare_next_check()

    def _select_question(self) -> str | None:
        """Return the id of the first question about these figures, unless it was asked before."""
        exercise = self.state.exercise
        for question_id, question in exercise.chapter.questions.items():
            if question.before_figure == exercise.name:
                return None if self.workspace.has_seen_question(question_id) else question_id
        return None

    def _prepare_next_check(self) -> None:
        """Do the work that can wait until the learner has the result."""
        exercise, next_exercise = self.state.exercise, self.state.find_next_exercise()
        for module_name in ("figures", "grids", "plots", "questions", "tables"):
            importlib.import_module(f"checker.rendering.{module_name}")
        self._client.set_standby([exercise, next_exercise] if next_exercise else [exercise])
        self._file_events.watch_directory((self.workspace.root / exercise.path).parent)
        if self._is_new_pass and not next_exercise:
            self.check_all()

    def _handle_queue_event(self, queue: RequestQueue, request: CheckRequest, event: Event) -> None:
        if isinstance(event, Verdict):
            self.state = self.state.set_status(event.exercise, event.status)
            self.workspace.record_verdicts([(request, event)])
        queue.handle_event(request, event)
        self._show_queue_progress(queue)

    def _show_queue_progress(self, queue: RequestQueue) -> None:
        if queue.is_done:
            self._queue = None
            self.state = self.state.finish_check_all(self.workspace.get_statuses())
        else:
            label = f"Checking everything: {queue.finished_count} of {queue.total_count}"
            fraction = queue.finished_count / queue.total_count
            self.state = self.state.set_activity(Activity(label, fraction))
        self._paint()

    def _cancel_queue(self) -> None:
        if self._queue:
            self._queue.cancel()
        self._queue = None
