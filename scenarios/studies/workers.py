"""Where a what-if table's cases are planned: on this computer's cores, or on a Dask cluster."""

import logging
import time
from collections.abc import Collection, Iterator
from concurrent.futures import FIRST_COMPLETED, ThreadPoolExecutor, wait
from contextlib import contextmanager
from dataclasses import replace
from importlib.metadata import version
from pkgutil import resolve_name
from typing import Any, Protocol

from fuels.errors import Code, InputError
from optimizer.options import Method, SolverOptions
from optimizer.startup import load_kernels
from optimizer.threads import cores
from scenarios.formulation.setup import Setup
from scenarios.studies.planning import make_plan
from scenarios.studies.results.plans import Plan

VERSION = version("coalblend")
POLL_SECONDS = 0.1
CONNECT_SECONDS = 10.0  # also how long a cluster may be without workers
QUEUED_TASKS = 64  # built ahead of a cluster's workers, which bounds memory on a long sweep


class Workers(Protocol):
    capacity: int  # tasks to keep submitted

    def submit(self, setup: Setup, options: SolverOptions) -> Any:
        """Returns a future of the plan."""

    def finished(self, futures: Collection[Any]) -> list[Any]:
        """Waits a moment. Raises InputError if no more can ever finish."""


class _Threads:
    def __init__(self, pool: ThreadPoolExecutor, count: int, threads_each: int) -> None:
        self.pool = pool
        self.capacity = 2 * count
        self.threads_each = threads_each

    def submit(self, setup: Setup, options: SolverOptions) -> Any:
        options = replace(options.quiet(), threads=self.threads_each)
        return self.pool.submit(make_plan, setup, options, price_margins=False)

    def finished(self, futures: Collection[Any]) -> list[Any]:
        return list(wait(futures, POLL_SECONDS, FIRST_COMPLETED).done)


def _plan_remotely(setup: Setup, time_limit: float, seed: int, method: Method, gap: float | None) -> Plan:
    return make_plan(setup, SolverOptions(time_limit, seed, method, gap, threads=1), price_margins=False)


class _Cluster:
    capacity = QUEUED_TASKS

    def __init__(self, client: Any, address: str) -> None:
        self.client = client
        self.address = address
        self.last_worker_seen = time.monotonic()

    def _error(self, cause: str, remedy: str) -> InputError:
        return InputError(Code.UNAVAILABLE, f"The Dask cluster at {self.address} {cause}.", remedy)

    def has_workers(self) -> bool:
        """Raises if the scheduler is gone, or has had no workers for a while."""
        try:
            count = (
                len(self.client.nthreads(callback_timeout=CONNECT_SECONDS)) if self.client.status == "running" else None
            )
        except OSError, AttributeError:  # the client drops its scheduler from another thread
            count = None
        if count is None:
            raise self._error("was lost", "Start it again, and repeat the command.")
        if count:
            self.last_worker_seen = time.monotonic()
        elif time.monotonic() - self.last_worker_seen > CONNECT_SECONDS:
            raise self._error("has no workers", f"Start some with `dask worker {self.address}`.")
        return bool(count)

    def check_version(self) -> None:
        found = self.client.run(resolve_name, f"{__name__}:VERSION", on_error="return").values()
        if others := sorted({own if isinstance(own, str) else "missing or older" for own in found} - {VERSION}):
            cause = f"has workers whose coalblend is {', '.join(others)}, not {VERSION}"
            raise self._error(cause, "Install the same there.")

    def submit(self, setup: Setup, options: SolverOptions) -> Any:
        self.has_workers()
        settings = options.time_limit, options.seed, options.method, options.gap
        return self.client.submit(_plan_remotely, setup, *settings, pure=False)

    def finished(self, futures: Collection[Any]) -> list[Any]:
        time.sleep(POLL_SECONDS)
        done = [future for future in futures if future.done()]
        self.has_workers()  # a lost scheduler cancels its futures, which must not pass for failed cases
        return done


@contextmanager
def _without_dasks_tracebacks() -> Iterator[None]:
    """A lost cluster is reported in our own words."""
    logger = logging.getLogger("distributed.client")
    was_disabled, logger.disabled = logger.disabled, True
    try:
        yield
    finally:
        logger.disabled = was_disabled


@contextmanager
def _connected(address: str, options: SolverOptions) -> Iterator[Workers]:
    try:
        from distributed import Client

        client = Client(address, timeout=CONNECT_SECONDS, set_as_default=False)
    except ImportError:
        remedy = 'In the checkout, run: pip install ".[dask]"'
        raise InputError(Code.UNAVAILABLE, "--scheduler needs the `dask` extra.", remedy) from None
    except (OSError, ValueError) as error:
        cause = f"No Dask scheduler answers at {address} ({error})."
        raise InputError(Code.UNAVAILABLE, cause, "Check the address.") from None
    with _without_dasks_tracebacks(), client:
        cluster = _Cluster(client, address)
        while not cluster.has_workers() and not options.cancel.wait(POLL_SECONDS):
            pass
        cluster.check_version()
        yield cluster


@contextmanager
def workers_at(scheduler: str | None, tasks: int, options: SolverOptions) -> Iterator[Workers]:
    if scheduler is not None:
        with _connected(scheduler, options) as cluster:
            yield cluster
        return
    load_kernels(options)
    threads = options.threads or cores()
    count = min(threads, tasks)
    with ThreadPoolExecutor(count) as pool:
        yield _Threads(pool, count, threads // count)
