"""The process's ring, by docs/reference/ring-format.md. Any thread may write to it, and none ever waits for another."""

from __future__ import annotations

import fcntl
import importlib
import itertools
import mmap
import os
import struct
import sys
import time
from time import monotonic_ns
from typing import Any

from spanwake._hooks import say_once, unpatched

START, END, LOG, ATTACH, DETACH, RUNTIME_LOCK = 1, 2, 3, 4, 5, 9

WANTED = 128
"""The byte of `Ring.memory` that is not zero while a recorder reads the ring."""

SECOND = 1_000_000_000

_PAGE = 4096
_DROPPED = 64
_FREED = 129
_OFFER = 0x5350414E
_CHUNKS = 16
_PATIENCE = 10 * SECOND
_MADV_WIPEONFORK = 18
_NO_RING = bytes(_PAGE)
_STORES_ARE_ORDERED = os.uname().machine == "x86_64"

_pack_head = struct.Struct("<HBBIQ").pack
_pack_word = struct.Struct("<Q").pack
_allocate_lock = unpatched("_thread", "allocate_lock")


def text(value: object, longest: int = 1000) -> bytes:
    """A field of text. It is cut so that a record holds two."""
    data = str(value)[:longest].encode(errors="replace")
    if len(data) > 3 * longest:
        data = data[: 3 * longest].decode(errors="ignore").encode()
    return len(data).to_bytes(2, "little") + data


def _option(name: str, default: int) -> int:
    value = os.environ.get(name, "").strip()
    return int(value) if value.isdecimal() else default


def _load_compiled() -> Any:
    """The compiled part, if it was built and suits this Python. A build with no GIL might load it, and would crash."""
    if sys.implementation.name != "cpython" or sys.version_info < (3, 11) or sys.abiflags:
        return None
    try:
        return importlib.import_module("spanwake._compiled") if _option("SPANWAKE_COMPILED", 1) else None
    except ImportError:
        return None


compiled = _load_compiled()


def _fence() -> None:
    """Keeps earlier stores before later ones, by releasing a lock and taking it again."""
    lock = _allocate_lock()
    lock.acquire()
    lock.release()
    lock.acquire()


class Ring:
    def __init__(self) -> None:
        self.memory: Any = _NO_RING
        self.deadline = 0
        """Until when the first span may wait for a recorder; 0 once it has."""
        self.unforked: Any = b"\1"
        """Its first byte turns to zero in a forked child, even if C code forks and runs no handlers, as uWSGI does."""
        self._file: tuple[int, os.stat_result] | None = None
        self._abandoned: list[mmap.mmap] = []
        self.write = compiled.write if compiled else self._write

    def open(self) -> None:
        """Makes a new ring and offers it. In a forked child, that replaces the parent's."""
        expected = self._file is None or self.memory[WANTED] or self.deadline
        self._release()
        kibibytes = _option("SPANWAKE_RING_KIB", 1024)
        capacity = 1 << (max(64, min(64 << 10, kibibytes)).bit_length() + 9)
        self._mask = capacity - 1
        self._chunk = capacity // _CHUNKS
        self._key = int.from_bytes(os.urandom(8), "little") | 1 << 63
        self._head: list[Any] = [0]
        self._drops = itertools.count(1)
        self._full = (-1, 0)
        self.deadline = 0
        try:
            self._watch_for_forks()
            if kibibytes:
                self._offer(capacity)
                if expected:
                    self.deadline = monotonic_ns() + _option("SPANWAKE_WAIT", 0) * SECOND
        except (OSError, AttributeError) as error:
            say_once("ring", f"no ring of {capacity >> 10} KiB can be made ({error}), so no spans can be recorded.")

    def _watch_for_forks(self) -> None:
        self.unforked = b"\1"
        page = mmap.mmap(-1, _PAGE, flags=mmap.MAP_PRIVATE)
        try:
            page.madvise(_MADV_WIPEONFORK)
        except OSError:
            return  # Before Linux 4.14, only the forks that run Python's handlers are noticed.
        page[0] = 1
        self.unforked = page

    def _offer(self, capacity: int) -> None:
        # If the program has closed a standard stream, the ring must not take its place. mmap makes a second descriptor.
        fillers = [os.open("/", os.O_RDONLY) for _ in range(3)]
        descriptor = -1
        try:
            descriptor = os.memfd_create("spanwake")
            os.fchmod(descriptor, 0o600)
            os.posix_fallocate(descriptor, 0, _PAGE + capacity + _PAGE)
            memory = mmap.mmap(descriptor, _PAGE + capacity + _PAGE)
            struct.pack_into("<8sIIQ", memory, 0, b"SPANWAKE", 1, capacity, self._key)
            fcntl.lockf(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB, 1, _OFFER)
            if compiled:
                compiled.use(self, memory, self.unforked)
            self._file, self.memory = (descriptor, os.fstat(descriptor)), memory
        except OSError:
            if descriptor >= 0:
                os.close(descriptor)
            raise
        finally:
            for filler in fillers:
                os.close(filler)

    def _release(self) -> None:
        """Closes a parent's ring, unless a daemon has closed its descriptors: their numbers may be in use again."""
        file, memory, self._file, self.memory = self._file, self.memory, None, _NO_RING
        if compiled:
            compiled.release()
        if file is not None:
            self._abandoned.append(memory)
            try:
                if os.path.samestat(os.fstat(file[0]), file[1]) and memory.size() == len(memory):
                    os.close(file[0])
                    self._abandoned.pop().close()
            except OSError:
                pass

    def await_recorder(self) -> None:
        while not self.memory[WANTED] and monotonic_ns() < self.deadline:
            time.sleep(0.005)
        self.deadline = 0

    def _write(self, kind: int, flags: int, thread: int, body: bytes) -> None:
        """Writes a record, or counts it as dropped.

        The position is the first item of a list, and whoever is the first to append the next such list has the room
        between the two. That is a compare-and-swap. A lock would hold up other threads whenever its owner lost the GIL,
        and would deadlock if a signal handler or a finalizer ended a span.
        """
        memory = self.memory
        if memory is _NO_RING:
            return
        size = len(body) + 31 & -8
        head = self._head
        while True:
            position = head[0]
            now = monotonic_ns()
            if (position // self._chunk - memory[_FREED]) & 0xFF < _CHUNKS - 1:
                following = [position + size]
                head.append(following)
                if head[1] is following:
                    break
            elif len(head) == 1:
                self._drop(position, now)
                return
            head = head[1]
        self._head = following
        at = _PAGE + (position & self._mask)
        memory[at + 8 : at + 24 + len(body)] = _pack_head(size, kind, flags, thread, now) + body
        if not _STORES_ARE_ORDERED:
            _fence()
        memory[at : at + 8] = _pack_word(position ^ self._key)

    def _drop(self, position: int, now: int) -> None:
        self.memory[_DROPPED : _DROPPED + 8] = _pack_word(next(self._drops))
        full_at, since = self._full
        if position != full_at:
            self._full = (position, now)
        elif now - since > _PATIENCE:
            self.memory[WANTED] = 0


ring = Ring()
