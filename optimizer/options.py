"""How to solve, when to stop, and whom to tell about progress."""

import signal
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from enum import StrEnum
from typing import Literal

Method = Literal["auto", "search", "proof"]
Listener = Callable[[str, float | None], None]  # what is happening, and the fraction done if known


class Activity(StrEnum):
    COMPILING = "Compiling the solver (first run only, about 10 s)"
    BOUNDING = "Bounding"
    SEARCHING = "Searching"
    PROVING = "Proving"
    PROVING_FRONT = "Proving the front"
    DIAGNOSING = "Finding what conflicts"
    PRICING_MARGINS = "Pricing the safety margins"
    PRICING_LIMITS = "Pricing each limit"
    BREAKING_EVEN = "Finding break-even prices"
    FINDING_ALTERNATIVES = "Finding alternatives"
    PLANNING_CASES = "Planning the cases"
    PLANNING_PERIODS = "Planning one period at a time"
    FINDING_COLUMNS = "Finding blends for the schedule"
    BOUNDING_SCHEDULE = "Proving a bound on the schedule"
    CHOOSING_SCHEDULE = "Choosing the schedule"
    LOOKING_AHEAD = "Checking that the stock reaches the later deliveries"
    REVIEWING = "Finding each period's best blend"
    DATING_FAILURE = "Finding the first period that fails"


class OutOfTimeError(Exception):
    """Ends work that has nothing to show until it is finished, such as building a model."""


@dataclass(frozen=True)
class SolverOptions:
    """`deadline` is on the monotonic clock, and is set by `started`.

    Work may stop once the answer is proven to lie within the fraction `gap` of the best. None is each solver's default.
    """

    time_limit: float = 60.0
    seed: int = 0
    method: Method = "auto"
    gap: float | None = None
    threads: int | None = None
    listener: Listener | None = None
    cancel: threading.Event = field(default_factory=threading.Event)
    deadline: float = float("inf")

    def started(self) -> SolverOptions:
        return self.within(self.time_limit)

    def within(self, seconds: float) -> SolverOptions:
        return replace(self, deadline=min(self.deadline, time.monotonic() + seconds))

    def part(self, fraction: float) -> SolverOptions:
        """The same, with only a part of the time that is left."""
        return self.within(fraction * self.seconds_left)

    def quiet(self) -> SolverOptions:
        return replace(self, listener=None)

    @property
    def seconds_left(self) -> float:
        return 0.0 if self.cancel.is_set() else max(0.0, self.deadline - time.monotonic())

    @property
    def expired(self) -> bool:
        """By the time limit, or by a request to stop."""
        return self.seconds_left <= 0

    def check_time(self) -> None:
        if self.expired:
            raise OutOfTimeError

    def tell(self, activity: Activity, done: float | None = None) -> None:
        if self.listener:
            self.listener(activity, done)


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
