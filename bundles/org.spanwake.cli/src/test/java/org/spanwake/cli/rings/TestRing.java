package org.spanwake.cli.rings;

import java.io.Closeable;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.channels.FileChannel;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.ArrayList;
import java.util.List;

/** A ring that is written by the letter of docs/reference/ring-format.md, with a clock that the test sets. */
final class TestRing implements RingSink, Closeable {
    static final int CAPACITY = 64 << 10;
    static final long KEY = 0x8123_4567_89AB_CDEFL;

    final FileChannel file;
    final List<RingEntry> entries = new ArrayList<>();
    long now = 1000;
    long head;

    TestRing(Path path) throws IOException {
        file = FileChannel.open(path, StandardOpenOption.CREATE, StandardOpenOption.READ, StandardOpenOption.WRITE);
        file.write(ByteBuffer.allocate(4096 + CAPACITY + 4096), 0);
        put(
                0,
                bytes().put("SPANWAKE".getBytes(StandardCharsets.US_ASCII))
                        .putInt(1)
                        .putInt(CAPACITY)
                        .putLong(KEY));
    }

    static ByteBuffer bytes() {
        return ByteBuffer.allocate(4096).order(ByteOrder.LITTLE_ENDIAN);
    }

    /** The trace 0102...0f10, and a span. */
    static ByteBuffer ids(long span) {
        ByteBuffer body = bytes();
        for (int i = 1; i <= 16; i++) {
            body.put((byte) i);
        }
        return body.putLong(Long.reverseBytes(span));
    }

    static ByteBuffer text(ByteBuffer body, String text) {
        byte[] utf8 = text.getBytes(StandardCharsets.UTF_8);
        return body.putShort((short) utf8.length).put(utf8);
    }

    RingReader reader() throws IOException {
        RingProcess self = new RingProcess(ProcessHandle.current().pid());
        return new RingReader(file, self, () -> now - self.clockShift);
    }

    RingReader turnOn() throws IOException {
        RingReader reader = reader();
        reader.turnOn(0, RingReader.ALL_EVENTS);
        return reader;
    }

    void put(long offset, ByteBuffer bytes) throws IOException {
        file.write(bytes.flip(), offset);
    }

    long get(long offset) throws IOException {
        ByteBuffer bytes = bytes().limit(8);
        file.read(bytes, offset);
        return bytes.getLong(0);
    }

    /** Writes all of a record but its stamp, and returns its position; or drops it, and returns -1. */
    long begin(int kind, int flags, ByteBuffer body) throws IOException {
        now += 10;
        if ((head / (CAPACITY / 16) - get(129) & 255) >= 15) {
            put(64, bytes().putLong(get(64) + 1));
            return -1;
        }
        long position = head;
        int size = (24 + body.position() + 7) / 8 * 8;
        head += size;
        ByteBuffer record = bytes().putShort((short) size).put((byte) kind).put((byte) flags);
        put(offset(position) + 8, record.putInt(7).putLong(now).put(body.flip()));
        return position;
    }

    static long offset(long position) {
        return 4096 + position % CAPACITY;
    }

    void finish(long position) throws IOException {
        if (position >= 0) {
            put(offset(position), bytes().putLong(position ^ KEY));
        }
    }

    long write(int kind, int flags, ByteBuffer body) throws IOException {
        long position = begin(kind, flags, body);
        finish(position);
        return position;
    }

    long log(String line) throws IOException {
        return write(3, 0, text(ids(1), line));
    }

    /** A span with every kind of record. It takes 40 ns, and says that it took {@code nanos}. */
    void request(long span, long nanos) throws IOException {
        write(1, 1, text(text(ids(span).putLong(0), "shop"), "GET /café"));
        write(4, 1, ids(span));
        write(3, 0, text(ids(span), "in stock"));
        write(5, 0, bytes());
        write(2, 2, text(ids(span).putLong(nanos), ""));
    }

    /** The text of each event, and each loss. */
    List<String> story() {
        return entries.stream()
                .map(entry -> entry instanceof RingEntry.Loss loss
                        ? "lost " + loss.count() + " in " + loss.from() + "-" + loss.time()
                        : ((RingEntry.Event) entry).text())
                .toList();
    }

    @Override
    public void accept(RingEntry entry) {
        entries.add(entry);
    }

    @Override
    public void reached(long time) {}

    @Override
    public void close() throws IOException {
        file.close();
    }
}
