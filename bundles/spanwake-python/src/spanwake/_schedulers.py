"""Reports the switches of context that asyncio and thread pools make, and when the timers of event loops were due."""

from __future__ import annotations

import functools
from collections.abc import Callable
from contextvars import Context
from time import monotonic_ns
from typing import Any

from spanwake import _threads
from spanwake._hooks import failed, when_imported
from spanwake._ring import SECOND, WANTED, ring
from spanwake._threads import current_context, switch_to, this_thread

_NO_CONTEXT: dict[str, Any] = {}


def follow() -> None:
    when_imported("asyncio", _follow_asyncio)
    when_imported("concurrent.futures.thread", _follow_executors)
    when_imported("anyio.to_thread", _follow_anyio)
    when_imported("eventlet.hubs.hub", _follow_eventlet_timers)
    when_imported("gevent.hub", _follow_gevent_timers)


def _follow_asyncio(asyncio: Any) -> None:
    plain_run, plain_run_forever = asyncio.Handle._run, asyncio.BaseEventLoop.run_forever
    timer_handle = asyncio.TimerHandle
    # These have the context of whichever request opened the connection, and work for every later one too.
    shared = (asyncio.BaseTransport, asyncio.BaseEventLoop)

    def resume(handle: Any) -> None:
        try:
            if not isinstance(getattr(handle._callback, "__self__", None), shared):
                context = handle._context.run(current_context)
                if type(handle) is timer_handle:
                    late = int((handle._loop.time() - handle._when) * SECOND)
                    switch_to(context, monotonic_ns() - late)
                else:
                    switch_to(context)
        except Exception as error:
            failed(error)

    @functools.wraps(plain_run)
    def run(handle: Any) -> None:
        if ring.memory[WANTED]:
            resume(handle)
        try:
            plain_run(handle)
        finally:
            if ring.memory[WANTED]:
                switch_to(_NO_CONTEXT)

    @functools.wraps(plain_run_forever)
    def run_forever(loop: Any) -> None:
        try:
            plain_run_forever(loop)
        finally:
            if ring.memory[WANTED]:
                switch_to(current_context())

    asyncio.Handle._run, asyncio.BaseEventLoop.run_forever = run, run_forever
    _threads.followed_loops = (asyncio.BaseEventLoop,)


def _run_for(context: Any, work: Callable[..., Any], /, *args: Any, **kwargs: Any) -> Any:
    """Runs a task in a pool's thread."""
    if ring.memory[WANTED]:
        switch_to(context)
    try:
        return work(*args, **kwargs)
    finally:
        if ring.memory[WANTED]:
            switch_to(_NO_CONTEXT)


def _follow_executors(module: Any) -> None:
    """Follows the tasks that bring a context along, as those of `asyncio.to_thread` do."""
    plain_submit = module.ThreadPoolExecutor.submit

    @functools.wraps(plain_submit)
    def submit(pool: Any, work: Any, /, *args: Any, **kwargs: Any) -> Any:
        if ring.memory[WANTED] and type(pool) is module.ThreadPoolExecutor:
            owner = getattr(work.func if type(work) is functools.partial else work, "__self__", None)
            if type(owner) is Context:
                work = functools.partial(_run_for, owner.copy().run(current_context), work)
        return plain_submit(pool, work, *args, **kwargs)

    module.ThreadPoolExecutor.submit = submit


def _follow_anyio(module: Any) -> None:
    """Follows the threads in which Starlette and FastAPI run a handler that is no coroutine."""
    plain_run_sync = module.run_sync

    @functools.wraps(plain_run_sync)
    async def run_sync(func: Any, *args: Any, **kwargs: Any) -> Any:
        if ring.memory[WANTED]:
            func = functools.partial(_run_for, current_context(), func)
        return await plain_run_sync(func, *args, **kwargs)

    module.run_sync = run_sync


def _fire(due: int, callback: Callable[..., Any], /, *args: Any, **kwargs: Any) -> None:
    """Runs a timer's callback, which may switch to a greenlet."""
    if not ring.memory[WANTED]:
        callback(*args, **kwargs)
        return
    thread = this_thread()
    thread.due = due
    try:
        callback(*args, **kwargs)
    finally:
        thread.due = 0


def _follow_eventlet_timers(module: Any) -> None:
    plain_add_timer = module.BaseHub.add_timer

    @functools.wraps(plain_add_timer)
    def add_timer(hub: Any, timer: Any) -> Any:
        # A timer of no length is how one green thread wakes another.
        if ring.memory[WANTED]:
            try:
                if 0 < timer.seconds < float("inf"):
                    callback, args, kwargs = timer.tpl
                    timer.tpl = _fire, (monotonic_ns() + int(timer.seconds * SECOND), callback, *args), kwargs
            except Exception as error:
                failed(error)
        return plain_add_timer(hub, timer)

    module.BaseHub.add_timer = add_timer


class _GeventTimer:
    """Stands in for a timer in `Hub.wait`, which only starts and stops it."""

    def __init__(self, timer: Any) -> None:
        # Its length: `_after` in the loops that use CFFI, and otherwise `at`, until it starts.
        seconds = timer._after if hasattr(timer, "_after") else timer.at
        self.start = functools.partial(timer.start, _fire, monotonic_ns() + int(seconds * SECOND))
        self.stop = timer.stop


def _follow_gevent_timers(module: Any) -> None:
    """Follows `gevent.sleep`, which is also the patched `time.sleep`."""
    plain_wait = module.Hub.wait

    @functools.wraps(plain_wait)
    def wait(hub: Any, watcher: Any) -> Any:
        if ring.memory[WANTED] and type(watcher).__name__ == "timer":
            try:
                watcher = _GeventTimer(watcher)
            except OverflowError:
                pass  # It sleeps for ever.
            except Exception as error:
                failed(error)
        return plain_wait(hub, watcher)

    module.Hub.wait = wait
