"""Programs that use the emitter and check what it wrote. Each patches its interpreter, and so gets one of its own.

scenarios.py [NAME pure|compiled]
"""

import os
import struct
import sys
import time

from reader import ATTACH, DETACH, END, LOG, RUNTIME_LOCK, START, Reader, rings, texts

import spanwake

MILLISECOND = 1_000_000
SCENARIOS = {}


def scenario(function):
    SCENARIOS[function.__name__] = function
    return function


def new_tracer(**options):
    spanwake.instrument()
    from opentelemetry.sdk.resources import Resource
    from opentelemetry.sdk.trace import TracerProvider

    return TracerProvider(resource=Resource({"service.name": "shop"}), **options).get_tracer("test")


def recorded(**options):
    tracer = new_tracer(**options)
    return tracer.start_as_current_span, Reader()


def lateness(attach):
    return int.from_bytes(attach.body[24:32], "little") if attach.flags & 8 else None


@scenario
def a_request_is_written_whole():
    span, reader = recorded()
    from opentelemetry.propagate import extract

    caller = extract({"traceparent": "00-4bf92f3577b34da6a3ce929d0e0e4736-00f067aa0ba902b7-01"})
    with span("GET", caller) as root:
        root.add_event("cache miss", {"key": 7})
        time.sleep(0.02)
        try:
            with span("load"):
                raise KeyError("lost")
        except KeyError:
            root.update_name("GET /é")
    kinds = [RUNTIME_LOCK, START, ATTACH, START, ATTACH, ATTACH, LOG, LOG, END, DETACH, LOG, END]
    records = [record for at, record in enumerate(reader.read()) if at == 0 or record.kind != RUNTIME_LOCK]
    assert [record.kind for record in records] == kinds
    _, start, _, child, _, _, exception, error, child_end, _, event, end = records
    ids = bytes.fromhex("4bf92f3577b34da6a3ce929d0e0e4736") + root.context.span_id.to_bytes(8, "big")
    assert start.body.startswith(ids + bytes.fromhex("00f067aa0ba902b7") + b"\4\0shop\3\0GET")
    assert (start.flags, start.thread, child.body[24:32]) == (1, os.getpid(), ids[16:])
    assert [next(texts(log.body[24:], 1)) for log in (exception, error, event)] == [
        "exception KeyError: 'lost'",
        "error: KeyError: 'lost'",
        "cache miss key=7",
    ]
    assert event.flags == 1 and struct.unpack_from("<Q", event.body, 42)[0] >= 20 * MILLISECOND
    assert (child_end.flags, child_end.body[24:32]) == (2, bytes(8))
    assert struct.unpack_from("<Q", end.body, 24)[0] == root.end_time - root.start_time
    assert next(texts(end.body[32:], 1)) == "GET /é"


@scenario
def nothing_is_written_until_a_recorder_asks():
    import greenlet

    span = new_tracer().start_as_current_span
    with span("early"):
        assert greenlet.gettrace() is None
        reader = Reader()
        assert reader.read() == []
        with span("late"):
            assert reader.current() == "late"
        assert reader.current() is None
    reader.want(0)
    greenlet.greenlet(lambda: None).switch()
    assert greenlet.gettrace() is None


@scenario
def an_existing_provider_gets_one_processor_and_still_flushes():
    from opentelemetry.sdk.trace import TracerProvider

    provider = TracerProvider()
    spanwake.instrument(provider)
    spanwake.instrument(provider)
    reader = Reader()
    provider.get_tracer("test").start_span("\U0001f600" * 2000 + "\ud800").end()
    (start,) = reader.read(START)
    assert list(texts(start.body[32:], 2)) == ["", "\U0001f600" * 750]
    assert provider.force_flush()


@scenario
def ids_statuses_and_odd_values_are_written_exactly():
    """The first span of a thread never takes a shortcut of the compiled part, so these come after one."""
    span, reader = recorded()
    from opentelemetry.propagate import extract
    from opentelemetry.trace import StatusCode

    with span("first"):
        pass
    caller = extract({"traceparent": "00-ffffffffffffffff8000000000000001-ffffffffffffffff-01"})
    for name, start, end, status, expected in [
        ("GET /é", 5, 12, StatusCode.OK, (1, 7, "GET /é")),
        ("", 12, 5, StatusCode.UNSET, (0, 0, "")),
        (404, 5.0, 12.0, StatusCode.UNSET, (0, 7, "404")),
        ("x" * 1001, 5, 12, StatusCode.UNSET, (0, 7, "x" * 1000)),
        ("\ud800", 5, 12, StatusCode.UNSET, (0, 7, "?")),
        ("failed", 5, 12, StatusCode.ERROR, (2, 7, "failed")),
    ]:
        with span(name, caller, start_time=start, end_on_exit=False) as root:
            root.set_status(status)
        root.end(end)
        ids = bytes.fromhex("ffffffffffffffff8000000000000001") + root.context.span_id.to_bytes(8, "big")
        first, attach, detach, last = [record for record in reader.read() if record.kind != RUNTIME_LOCK][-4:]
        assert (first.kind, first.flags, first.body[:32]) == (START, 1, ids + b"\xff" * 8)
        assert list(texts(first.body[32:], 2)) == ["shop", expected[2]]
        assert (attach.kind, attach.flags, attach.body, detach.kind) == (ATTACH, 1, ids, DETACH)
        assert (last.kind, last.thread, last.body[:24]) == (END, os.getpid(), ids)
        assert (last.flags, *struct.unpack_from("<Q", last.body, 24), *texts(last.body[32:], 1)) == expected


@scenario
def a_processor_may_be_called_with_keywords():
    tracer = new_tracer()
    reader = Reader()
    span = tracer.start_span("again")
    span.end()
    (processor,) = tracer.span_processor._span_processors
    processor.on_start(span=span, parent_context=None)
    processor.on_end(span=span)
    assert len(reader.read(START)) == len(reader.read(END)) == 2


@scenario
def the_compiled_part_takes_plain_requests_and_nothing_leaks():
    span, reader = recorded()
    import asyncio
    import gc

    from spanwake import _processor

    async def serve(count):
        for _ in range(count):
            with span("request"), span("child"):
                await asyncio.sleep(0)

    def held():
        gc.collect()
        return sys.getallocatedblocks(), sum(map(sys.getrefcount, (None, True, False, 0, 64)))

    _processor.SECOND *= 1000  # so that the GIL is announced only once
    called = set()
    asyncio.run(serve(100))
    sys.setprofile(
        lambda frame, *_: frame.f_globals.get("__package__") == "spanwake" and called.add(frame.f_code.co_name)
    )
    asyncio.run(serve(1))
    sys.setprofile(None)
    plain = {"on_start", "on_end", "attached", "detached", "switch_to", "_write"}
    assert called & plain == (set() if sys.argv[2] == "compiled" else plain), called

    before = held()
    asyncio.run(serve(1000))
    assert all(abs(now - then) < 500 for now, then in zip(held(), before))
    assert len(reader.read(END)) == 2202 and reader.current() is None


@scenario
def unsampled_spans_are_left_out():
    from opentelemetry.sdk.trace.sampling import ALWAYS_OFF

    span, reader = recorded(sampler=ALWAYS_OFF)
    with span("dropped"):
        assert reader.read() == []


@scenario
def unsampled_spans_can_be_asked_for():
    os.environ["SPANWAKE_UNSAMPLED"] = "true"
    from opentelemetry.sdk.trace.sampling import ALWAYS_OFF

    span, reader = recorded(sampler=ALWAYS_OFF)
    with span("dropped") as dropped:
        assert reader.current() == "dropped" and not dropped.context.trace_flags.sampled
    assert reader.read(START)[0].flags == 0


@scenario
def threads_write_whole_records_in_order_of_time():
    os.environ["SPANWAKE_RING_KIB"] = "64"
    import threading

    span, reader = recorded()
    sys.setswitchinterval(1e-6)

    def work():
        for _ in range(500):
            with span(str(threading.get_native_id())):
                pass

    threads = [threading.Thread(target=work) for _ in range(4)]
    for thread in threads:
        thread.start()
    while any(thread.is_alive() for thread in threads):
        reader.read()
    times = [record.time for record in reader.read()]
    assert times == sorted(times) and len(times) + reader.dropped() > 8000
    assert all(list(texts(start.body[32:], 2))[1] == str(start.thread) for start in reader.read(START))


@scenario
def a_full_ring_drops_and_recovers():
    os.environ["SPANWAKE_RING_KIB"] = "100"
    span, reader = recorded()
    for _ in range(500):
        with span("unread"):
            pass
    assert reader.capacity == 65536 and reader.dropped() > 0 and len(reader.read()) + reader.dropped() > 2000
    with span("read"):
        assert reader.current() == "read"


@scenario
def asyncio_tasks_are_followed():
    span, reader = recorded()
    import asyncio

    async def request(name):
        with span(name):
            for turn in range(20):
                await asyncio.sleep(turn % 3 / 1000)
                assert reader.current() == name

    async def background():
        for _ in range(20):
            await asyncio.sleep(0.001)
            assert reader.current() is None

    async def main():
        await asyncio.gather(background(), *map(request, "abc"))

    asyncio.run(main())
    with span("outer"):
        asyncio.run(asyncio.sleep(0))
        assert reader.current() == "outer"


@scenario
def a_connection_does_not_work_for_the_request_that_opened_it():
    span, reader = recorded()
    import asyncio
    import socket

    async def main():
        seen = asyncio.get_running_loop().create_future()

        class Protocol(asyncio.Protocol):
            def data_received(self, data):
                seen.set_result(reader.current())

        ours, theirs = socket.socketpair()
        with span("opener"):
            await asyncio.get_running_loop().create_connection(Protocol, sock=ours)
            theirs.send(b"for another request")
            assert await seen is None

    asyncio.run(main())


@scenario
def asyncio_tells_how_late_a_timer_is():
    span, reader = recorded()
    import asyncio

    async def main():
        asyncio.get_running_loop().call_soon(time.sleep, 0.1)
        with span("sleeper"):
            before = time.monotonic_ns()
            await asyncio.sleep(0.05)
        (late,) = filter(lateness, reader.read(ATTACH))
        assert lateness(late) >= 50 * MILLISECOND and late.time - lateness(late) >= before + 50 * MILLISECOND

    asyncio.run(main())


@scenario
def pools_work_for_a_span_only_during_its_task():
    span, reader = recorded()
    import asyncio
    import threading

    import anyio.to_thread

    async def main():
        with span("request"):
            for in_thread in (asyncio.to_thread, anyio.to_thread.run_sync):
                name, thread = await in_thread(lambda: (reader.current(), threading.get_native_id()))
                assert name == "request" and reader.current(thread) is None

    asyncio.run(main())


@scenario
def a_thread_that_entered_a_context_unseen_is_not_left_in_it():
    span, reader = recorded()
    import contextvars
    import threading

    def task():
        with span("child"):
            seen.append(reader.current())

    seen = []
    with span("request"):
        thread = threading.Thread(target=contextvars.copy_context().run, args=(task,))
        thread.start()
        thread.join()
    assert seen == ["child"] and reader.current(thread.native_id) is None


@scenario
def another_context_of_the_same_request_is_no_unknown_scheduler():
    """asgiref runs code in this way, in the thread that is waiting in async_to_sync."""
    span, reader = recorded()
    import contextvars

    from opentelemetry import trace

    def query():
        with span("query"):
            assert reader.current() == "query"

    with span("request"):
        with span("coroutine", end_on_exit=False) as coroutine:
            context = contextvars.copy_context()
        context.run(query)
        coroutine.end()
        assert reader.current() == trace.get_current_span().name == "request"


@scenario
def uvloop_is_never_taken_for_a_span():
    span, reader = recorded()
    import asyncio

    import uvloop

    async def request(name):
        with span(name):
            await asyncio.sleep(0.001)
            assert reader.current() is None

    async def main():
        await asyncio.gather(*map(request, "ab"))

    uvloop.run(main())
    assert [start.flags for start in reader.read(START)] == [3, 3]
    with span("after the loop"):
        assert reader.current() == "after the loop"


@scenario
def an_unknown_scheduler_is_noticed_when_spans_overlap():
    span, reader = recorded()
    import contextvars

    def request(name):
        with span(name):
            yield
            assert reader.current() is None
        yield

    tasks = [(contextvars.Context(), request(name)) for name in "ab"]
    for context, task in tasks * 2:
        context.run(next, task)
    assert reader.last_attach() is None


def follow_green_threads(library, span, reader):
    import greenlet

    def request(name):
        with span(name):
            for turn in range(20):
                library.sleep(turn % 3 / 1000)
                seen.append(reader.current() == name)

    def background():
        for _ in range(20):
            library.sleep(0.001)
            seen.append(reader.current() is None)

    seen, switches = [], []
    greenlet.settrace(lambda *event: switches.append(event))
    for thread in [library.spawn(background), *(library.spawn(request, name) for name in "abc")]:
        (getattr(thread, "wait", None) or thread.join)()
    assert seen == [True] * 80 and len(switches) > 160


@scenario
def gevent_is_followed_if_it_patches_first():
    import gevent.monkey

    gevent.monkey.patch_all()
    follow_green_threads(gevent, *recorded())


@scenario
def gevent_is_followed_if_it_patches_last():
    span, reader = recorded()
    import gevent.monkey

    gevent.monkey.patch_all()
    follow_green_threads(gevent, span, reader)


@scenario
def eventlet_is_followed_if_it_patches_first():
    import eventlet

    eventlet.monkey_patch()
    follow_green_threads(eventlet, *recorded())


@scenario
def eventlet_is_followed_if_it_patches_last():
    span, reader = recorded()
    import eventlet

    eventlet.monkey_patch()
    follow_green_threads(eventlet, span, reader)


def tell_how_late_a_timer_is(name):
    span, reader = recorded()
    library = __import__(name)

    with span("sleeper"):
        library.spawn(time.sleep, 0.1)
        before = time.monotonic_ns()
        library.sleep(0.05)
        late = reader.last_attach()
        assert lateness(late) >= 50 * MILLISECOND and late.time - lateness(late) >= before + 50 * MILLISECOND
        library.sleep(0)
        assert lateness(reader.last_attach()) is None


@scenario
def eventlet_tells_how_late_a_timer_is():
    tell_how_late_a_timer_is("eventlet")


@scenario
def gevent_tells_how_late_a_timer_is():
    tell_how_late_a_timer_is("gevent")


def work_in_child(fork):
    span, reader = recorded()
    with span("parent"):
        count = len(reader.read())
        child = fork()
        if child == 0:
            with span("first"):
                own = Reader()
            with span("second"):
                os._exit(0 if own.key != reader.key and own.current() == "second" and own.read(RUNTIME_LOCK) else 1)
        assert os.waitpid(child, 0)[1] == 0 and len(reader.read()) == count


@scenario
def a_forked_worker_has_its_own_ring():
    work_in_child(os.fork)


@scenario
def so_has_one_that_c_code_forked():
    import ctypes

    work_in_child(ctypes.PyDLL(None).fork)


@scenario
def a_daemon_keeps_the_descriptors_that_it_reuses():
    new_tracer()
    os.closerange(3, 64)
    files = [os.open("/dev/null", os.O_RDONLY) for _ in range(16)]
    child = os.fork()
    if child == 0:
        os._exit(0 if {os.readlink(f"/proc/self/fd/{file}") for file in files} == {"/dev/null"} and rings() else 1)
    assert os.waitpid(child, 0)[1] == 0


@scenario
def a_program_runs_on_without_a_ring():
    import io
    import resource

    resource.setrlimit(resource.RLIMIT_FSIZE, (4096, 4096))
    sys.dont_write_bytecode = True
    sys.stderr = said = io.StringIO()
    with new_tracer().start_as_current_span("limited"):
        sys.stderr = sys.__stderr__
    assert rings() == [] and "no ring of 1024 KiB can be made" in said.getvalue()


@scenario
def the_gil_is_the_futex_on_which_threads_wait_for_it():
    """The kernel tells on which address a thread sleeps. The shell reads that while this thread keeps the GIL."""
    import ctypes
    import tempfile
    import threading

    span, reader = recorded()
    with span("request"):
        address, length = struct.unpack_from("<QQ", reader.read(RUNTIME_LOCK)[0].body)
    lock, done = threading.Lock(), []
    lock.acquire()

    def spin():
        while not done:
            pass

    sys.setswitchinterval(0.2)
    threads = [threading.Thread(target=lock.acquire), threading.Thread(target=spin)]
    for thread in threads:
        thread.start()
    with tempfile.NamedTemporaryFile("r") as file:
        calls = [f"/proc/{os.getpid()}/task/{thread.native_id}/syscall" for thread in threads]
        script = f"for f in {' '.join(calls)}; do until grep ' 0x' $f || [ $? = 2 ]; do :; done; done > {file.name}"
        ctypes.PyDLL(None).system(script.encode())
        futexes = [int(line.split()[1], 16) for line in file]
    done.append(True)
    lock.release()
    if not futexes:
        sys.exit(77)
    assert [address <= futex < address + length for futex in futexes] == [False, True]


if sys.argv[1:]:
    SCENARIOS[sys.argv[1]]()
else:
    print(*SCENARIOS)
