"""Plays the recorder inside the process under test, by docs/reference/ring-format.md."""

import glob
import os
import struct
from threading import get_native_id
from typing import NamedTuple

START, END, LOG, ATTACH, DETACH, RUNTIME_LOCK = 1, 2, 3, 4, 5, 9


class Record(NamedTuple):
    kind: int
    flags: int
    thread: int
    time: int
    body: bytes


def rings():
    """A descriptor of each ring that the process has open."""
    links = [link for link in glob.glob("/proc/self/fd/*") if os.path.exists(link)]
    found = {os.stat(link).st_ino: link for link in links if "memfd:spanwake" in os.readlink(link)}
    return [int(os.path.basename(link)) for link in found.values()]


def texts(data, count):
    for _ in range(count):
        length = int.from_bytes(data[:2], "little")
        yield data[2 : 2 + length].decode()
        data = data[2 + length :]


class Reader:
    def __init__(self):
        (self.descriptor,) = rings()
        magic, version, self.capacity, self.key = struct.unpack("<8sIIQ", os.pread(self.descriptor, 24, 0))
        assert (magic, version) == (b"SPANWAKE", 1)
        self.position = 0
        self.records = []
        self.want(1)

    def want(self, value):
        os.pwrite(self.descriptor, bytes([value]), 128)

    def dropped(self):
        return int.from_bytes(os.pread(self.descriptor, 8, 64), "little")

    def read(self, kind=None):
        """All records so far, or those of one kind."""
        while True:
            offset = 4096 + self.position % self.capacity
            if int.from_bytes(os.pread(self.descriptor, 8, offset), "little") ^ self.key != self.position:
                return [record for record in self.records if kind in (None, record.kind)]
            data = os.pread(self.descriptor, 4096, offset)
            size, *head = struct.unpack_from("<HBBIQ", data, 8)
            self.records.append(Record(*head, data[24:size]))
            self.position += size
            os.pwrite(self.descriptor, bytes([self.position // (self.capacity // 16) % 256]), 129)

    def last_attach(self, thread=None):
        thread = thread or get_native_id()
        ours = [record for record in self.read() if record.thread == thread and record.kind in (ATTACH, DETACH)]
        return ours[-1] if ours and ours[-1].kind == ATTACH else None

    def current(self, thread=None):
        """The name of the span that an analysis would take the thread to work for."""
        attach = self.last_attach(thread)
        if attach is None or attach.flags & 2:
            return None
        (start,) = [record for record in self.read(START) if record.body[:24] == attach.body[:24]]
        return list(texts(start.body[32:], 2))[1]
