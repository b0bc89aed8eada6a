"""Independent pieces of work on all cores. Their results come in order, and do not depend on how many there are.

Threads will do here, because the pieces spend their time in NumPy, LAPACK or LIBSVM, which let go of the GIL.
"""

import os
import sys
import time
import warnings
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextvars import ContextVar, copy_context
from functools import lru_cache
from typing import Any, TypeVar

from gmdesk.core.arrays import keep_freed_memory
from gmdesk.core.lazy import threadpoolctl
from gmdesk.core.progress import Progress, silent

Piece = TypeVar("Piece")
Outcome = TypeVar("Outcome")

_SECONDS_ALONE = 0.03  # shorter work gains nothing from threads
_LEAST_SECONDS_EACH = 0.002  # and nor do shorter pieces, which would mostly wait for the GIL
_MOST_THREADS = 16
_cores = ContextVar("cores", default=0)  # that a loop within a piece may use; 0 outside any piece
_waited = [0.0]


def in_parallel(
    work: Callable[[Piece], Outcome],
    pieces: Iterable[Piece],
    count: int,
    progress: Progress = silent,
    *,
    long: bool = False,
) -> list[Outcome]:
    """`pieces` is read in order and only a little ahead, so it may draw random numbers and need not fit in memory.

    The first pieces run alone, to see whether threads are worth it, unless they are known to be `long`.
    """
    keep_freed_memory()
    found: list[Outcome] = []
    if count < 2 or _cores.get() == 1:
        for piece in pieces:
            progress(len(found) / count)
            found.append(work(piece))
        return found
    # One thread for each piece's linear algebra, whether or not others run beside it, keeps its rounding the same.
    libraries = _libraries(len(sys.modules))
    allowed = [each["num_threads"] for each in libraries.info() if each["user_api"] == "blas"]
    threads = _cores.get() or min(_MOST_THREADS, *(allowed or [os.cpu_count() or 1]))
    with libraries.limit(limits=1):
        remaining, started, waited = iter(pieces), time.thread_time(), seconds_waited()
        for piece in () if long and threads > 1 else remaining:
            progress(len(found) / count)
            found.append(_on_cores(threads, work, piece))
            spent = time.thread_time() - started
            # A few pieces that keep the cores busy by themselves go on one at a time.
            busy = count - len(found) < 2 * threads and seconds_waited() - waited > spent
            if threads > 1 and not busy and spent > max(_SECONDS_ALONE, _LEAST_SECONDS_EACH * len(found)):
                break
        for outcome in _pooled(work, remaining, threads) if len(found) < count else ():
            found.append(outcome)
            progress(len(found) / count)
    return found


def _on_cores(cores: int, work: Callable[[Piece], Outcome], piece: Piece) -> Outcome:
    entered = _cores.set(cores)
    try:
        return work(piece)
    finally:
        _cores.reset(entered)


def seconds_waited() -> float:
    """The time that has gone on work in other threads, which the caller's own CPU time does not show."""
    return _waited[0]


def _pooled(work: Callable[[Piece], Outcome], pieces: Iterator[Piece], threads: int) -> Iterator[Outcome]:
    started, running = time.perf_counter(), deque[Future[Outcome]]()
    # Warning filters belong to the process, so pieces that change them may restore each other's.
    with warnings.catch_warnings(), ThreadPoolExecutor(threads) as pool:
        for piece in pieces:
            running.append(pool.submit(copy_context().run, _on_cores, 1, work, piece))
            if len(running) > 2 * threads:
                yield running.popleft().result()
        while running:
            yield running.popleft().result()
    _waited[0] += time.perf_counter() - started


@lru_cache(maxsize=1)
def _libraries(modules_loaded: int) -> Any:
    """Finding them takes milliseconds, so it is done again only after an import."""
    return threadpoolctl.ThreadpoolController()
