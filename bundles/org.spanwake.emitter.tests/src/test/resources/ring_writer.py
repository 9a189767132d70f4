"""Writes a ring by docs/reference/ring-format.md, with no atomic operation. The argument names a way to misbehave."""

import fcntl
import mmap
import os
import struct
import sys
import threading
import time

CAPACITY = 1 << 16
SIZE = 4096 + CAPACITY + 4096
OFFER = 0x5350414E


class Ring:
    def __init__(self, descriptor: int) -> None:
        self.key = int.from_bytes(os.urandom(8), "little") | 1 << 63
        self.head = 0
        self.descriptor = descriptor
        os.posix_fallocate(descriptor, 0, SIZE)
        self.memory = mmap.mmap(descriptor, SIZE)
        struct.pack_into("<8sIIQ", self.memory, 0, b"SPANWAKE", 1, CAPACITY, self.key)

    def offer(self) -> None:
        fcntl.lockf(self.descriptor, fcntl.LOCK_EX, 1, OFFER)

    def log(self, text: str, thread: int = 0) -> None:
        while not self.memory[128]:
            time.sleep(0.005)
        body = struct.pack("<24xH", len(text)) + text.encode()
        size = (24 + len(body) + 7) // 8 * 8
        at = 4096 + self.head % CAPACITY
        thread = thread or threading.get_native_id()
        struct.pack_into(f"<HBBIQ{len(body)}s", self.memory, at + 8, size, 3, 0, thread, time.monotonic_ns(), body)
        struct.pack_into("<Q", self.memory, at, self.head ^ self.key)
        self.head += size


def nameless(mode: int = 0o600) -> int:
    descriptor = os.memfd_create("spanwake")
    os.fchmod(descriptor, mode)
    return descriptor


def main(way: str, folder: str) -> None:
    if way == "named":
        ring = Ring(os.open(folder + "/ring", os.O_RDWR | os.O_CREAT, 0o600))
    else:
        ring = Ring(nameless(0o644 if way == "public" else 0o600))
    if way == "foreign":
        ring.memory[:8] = b"DATABASE"
    if way == "fifo":
        os.mkfifo(folder + "/fifo", 0o600)
        ring.descriptor = os.open(folder + "/fifo", os.O_RDWR)
        os.unlink(folder + "/fifo")
    ring.offer()
    print("ready", flush=True)
    for line in sys.stdin:
        word, *rest = line.split()
        if word == "shrink":
            os.ftruncate(ring.descriptor, 0)
        elif word == "claim":
            ring.log(word, int(rest[0]))
        elif word == "fork":
            if os.fork() == 0:
                Ring.__init__(ring, nameless())
                ring.offer()
                ring.log("child")
                os._exit(0)
            os.wait()
        elif word == "untouched":
            assert not any(ring.memory[24:])
        else:
            ring.log(word)
        print(word, flush=True)


main(*sys.argv[1:])
