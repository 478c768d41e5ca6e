"""Shows a training run: a live loss curve in a terminal, or a line per epoch in a log."""

import math
import os
import signal
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress

from rich.console import Console
from rich.live import Live

from checker.core.figures import Plot, Series
from checker.protocol.training import TrainingNotice, TrainingProgress
from checker.rendering.figures import render_figure
from checker.rendering.lines import Lines, render_lines, to_renderable
from checker.rendering.progress import render_progress_bar
from checker.rendering.text import style_message
from checker.tui.console import print_lines, print_message

_MAX_POINT_COUNT = 280


class TrainingLog:
    """Prints each notice, and one line per epoch."""

    def __init__(self, console: Console) -> None:
        self._console = console

    def handle_event(self, event: TrainingNotice | TrainingProgress) -> None:
        if isinstance(event, TrainingNotice):
            print_message(self._console, event.text)
        elif event.ends_epoch:
            self._console.print(style_message(_format_progress(event)), soft_wrap=True)

    def refresh(self) -> None:
        """React to signals and resizes. The caller repeats this several times a second."""


class LiveTrainingView(TrainingLog):
    """Repaints the alternate screen, where a resize or the shell's output leaves no stale text.

    It does not read keys or change the terminal's mode, so the run can continue in the background.
    """

    def __init__(self, console: Console) -> None:
        super().__init__(console)
        self._live = Live(console=console, screen=True, auto_refresh=False)
        self._history: list[TrainingProgress] = []
        self._notice = ""
        self._is_suspend_requested = False
        self._painted_state: object = None

    def handle_event(self, event: TrainingNotice | TrainingProgress) -> None:
        if isinstance(event, TrainingNotice):
            self._notice = event.text
            self._live.stop()
            super().handle_event(event)
            return
        if len(self._history) >= _MAX_POINT_COUNT:
            del self._history[1::2]
        self._history.append(event)

    def refresh(self) -> None:
        if self._is_suspend_requested and sys.platform != "win32":
            self._is_suspend_requested = False
            self._live.stop()
            os.kill(os.getpid(), signal.SIGSTOP)
        if not (self._history and _is_foreground_job()):
            return
        state = (self._history[-1], self._console.size)
        if state != self._painted_state or not self._live.is_started:
            self._painted_state = state
            header = render_lines(self._console, style_message(self._notice))
            self._live.start()
            self._live.update(to_renderable(header + self._render_progress()), refresh=True)

    def request_suspend(self, *_: object) -> None:
        """Handle SIGTSTP. The next `refresh` acts on it, since a repaint may be in progress."""
        self._is_suspend_requested = True

    def close(self) -> None:
        """Restore the screen, and leave the final curve on it."""
        with suppress(OSError):  # a closed terminal cannot be restored
            self._live.stop()
            if self._history:
                print_lines(self._console, self._render_progress())

    def _render_progress(self) -> Lines:
        console, latest = self._console, self._history[-1]
        epochs = [progress.elapsed_epochs for progress in self._history]
        losses = Series("loss, by epoch", epochs, [progress.loss for progress in self._history])
        plot = Plot("", [losses], width=70, height=max(2, min(10, console.height - 8)))
        bar = render_progress_bar(latest.elapsed_epochs, latest.epoch_count, 16)
        status = bar + style_message(f" {_format_progress(latest)}")
        return render_figure(console, plot) + render_lines(console, status)


@contextmanager
def show_training_progress(console: Console) -> Iterator[TrainingLog]:
    """Yield the view that suits `console`."""
    if console.quiet or not console.is_terminal or console.is_dumb_terminal:
        yield TrainingLog(console)
        return
    view = LiveTrainingView(console)
    if sys.platform != "win32":
        signal.signal(signal.SIGTSTP, view.request_suspend)
        for number in (signal.SIGTERM, signal.SIGHUP, signal.SIGQUIT):
            signal.signal(number, lambda number, _: sys.exit(128 + number))
    try:
        yield view
    finally:
        view.close()
        if sys.platform != "win32":
            signal.signal(signal.SIGTSTP, signal.SIG_DFL)


def _is_foreground_job() -> bool:
    with suppress(OSError):  # standard output is not the controlling terminal
        return sys.platform == "win32" or os.tcgetpgrp(sys.stdout.fileno()) == os.getpgrp()
    return True


def _format_progress(progress: TrainingProgress) -> str:
    epoch = f"epoch {math.ceil(progress.elapsed_epochs)} of {progress.epoch_count}"
    metric = f" · {progress.metric}" if progress.metric else ""
    return f"{epoch} · loss {progress.loss:.3f}{metric}"
