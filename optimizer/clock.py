"""When to stop, and whom to tell about progress."""

import signal
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from typing import Literal

Method = Literal["auto", "search", "proof"]
Listener = Callable[[str, float | None], None]  # what is happening, and the fraction done if known


@dataclass(frozen=True)
class Effort:
    """How to solve. `deadline` is on the monotonic clock, and is set by `started`."""

    time_limit: float = 60.0
    seed: int = 0
    method: Method = "auto"
    threads: int | None = None
    listener: Listener | None = None
    cancel: threading.Event = field(default_factory=threading.Event)
    deadline: float = float("inf")

    def started(self) -> "Effort":
        return replace(self, deadline=min(self.deadline, time.monotonic() + self.time_limit))

    def part(self, fraction: float) -> "Effort":
        """The same, with only a part of the time that is left."""
        return replace(self, deadline=time.monotonic() + fraction * self.left)

    def quiet(self) -> "Effort":
        return replace(self, listener=None)

    @property
    def left(self) -> float:
        return 0.0 if self.cancel.is_set() else max(0.0, self.deadline - time.monotonic())

    def tell(self, message: str, done: float | None = None) -> None:
        if self.listener:
            self.listener(message, done)


@contextmanager
def interruptible(cancel: threading.Event) -> Iterator[None]:
    """The first Ctrl-C sets `cancel`, so that work ends with what it has. A second one raises."""
    usual = signal.getsignal(signal.SIGINT)
    if threading.current_thread() is not threading.main_thread() or usual is not signal.default_int_handler:
        yield
        return

    def on_interrupt(*_: object) -> None:
        cancel.set()
        signal.signal(signal.SIGINT, usual)

    signal.signal(signal.SIGINT, on_interrupt)
    try:
        yield
    finally:
        signal.signal(signal.SIGINT, usual)
