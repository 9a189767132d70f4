package org.spanwake.cli.rings;

import java.io.IOException;
import java.lang.invoke.VarHandle;
import java.nio.BufferUnderflowException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.channels.FileChannel;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.function.LongSupplier;
import org.jspecify.annotations.Nullable;
import org.spanwake.cli.rings.RingEntry.Kind;

/**
 * Reads one ring, in the format of docs/reference/ring-format.md. Its writer may change any byte at any time. So the
 * file is copied from and never mapped, the header's constants are read once, and nothing is used before it is checked.
 */
final class RingReader {
    static final byte ALL_EVENTS = 1;
    static final byte BESIDE_LTTNG = 2;

    // Offsets in the header.
    private static final int DROPPED = 64;
    private static final int WANTED = 128;
    private static final int FREED = 129;
    private static final int SIGNALS = 130;
    private static final int TAIL = 136;
    private static final int RECORDS = 4096;

    private static final byte[] MAGIC = "SPANWAKE".getBytes(StandardCharsets.US_ASCII);
    private static final int VERSION = 1;
    private static final int CHUNKS = 16;
    private static final int BODY = 24;
    private static final int HAS_AGE = 1;
    private static final int BY_TIMER = 8;
    private static final int HAS_TIMEOUT = 16;
    private static final int LONGEST_RECORD = 4096;
    private static final int WINDOW = 32 << 10;
    private static final Kind[] KINDS = Kind.values();

    /** How long an unfinished record may hold up finished ones. */
    private static final long PATIENCE = 1_000_000_000;

    /** The most unfinished records that the last reading passes, and the most drops that one reading believes. */
    private static final int MOST_HOLES = 256;

    private static final long MOST_DROPS = 1L << 32;

    private final FileChannel file;
    private final RingProcess process;
    private final LongSupplier clock;
    private final int capacity;
    private final long key;
    private final ByteBuffer stamps = buffer(WINDOW);
    private final ByteBuffer records = buffer(WINDOW);
    private final ByteBuffer header = buffer(TAIL + Long.BYTES);

    private final List<RingTap> taps = new ArrayList<>();

    private int stream;
    private byte wanted;
    private long tail;
    private long freed = -1;
    private long dropped;
    private long holeAt = -1;
    private long holeCheckedAt;

    /** No event may be earlier than this, or later than a reading of the clock that follows its copying. */
    private long earliest;

    private long latest;

    // The loss that has not been passed on yet.
    private long lost;
    private long lostFrom;
    private long lostUntil;

    /** Checks the header, and writes nothing. {@code clock} reads the kernel's monotonic clock. */
    RingReader(FileChannel file, RingProcess process, LongSupplier clock) throws IOException {
        this.file = file;
        this.process = process;
        this.clock = clock;
        read(header, 0, header.capacity());
        capacity = header.getInt(12);
        key = header.getLong(16);
        if (!Arrays.equals(MAGIC, Arrays.copyOf(header.array(), MAGIC.length))) {
            throw new IOException("it does not start with SPANWAKE");
        } else if (header.getInt(8) != VERSION) {
            throw new IOException("it has version " + Integer.toUnsignedString(header.getInt(8))
                    + " of the format, and this recorder reads version " + VERSION + ". Use a newer Spanwake");
        } else if (Integer.bitCount(capacity) != 1 || capacity < 64 << 10 || capacity > 64 << 20) {
            throw new IOException("its capacity is not a power of two from 64 KiB to 64 MiB");
        }
        requireWhole();
    }

    private static ByteBuffer buffer(int bytes) {
        return ByteBuffer.allocate(bytes).order(ByteOrder.LITTLE_ENDIAN);
    }

    private void requireWhole() throws IOException {
        if (file.size() < RECORDS + capacity + LONGEST_RECORD) {
            throw new IOException("its file is shorter than its header says");
        }
    }

    /** Adds a tap, before the ring is turned on. */
    void tap(RingTap.Factory factory, long pid) throws IOException {
        RingTap tap = factory.open(pid, process.clockShift);
        if (tap != null) {
            taps.add(tap);
        }
    }

    List<RingTap> taps() {
        return taps;
    }

    private void signal() throws IOException {
        RingTap.Header signals = new RingTap.Header() {
            @Override
            public int get(int offset) {
                return Byte.toUnsignedInt(header.get(offset));
            }

            @Override
            public void put(int offset, int value) throws IOException {
                write(offset, buffer(1).put(0, (byte) value));
            }
        };
        for (RingTap tap : wanted == 0 ? List.<RingTap>of() : taps) {
            tap.signal(signals);
        }
    }

    /** Passes over what an earlier recorder left unread, and asks for events. */
    void turnOn(int streamNumber, byte events) throws IOException {
        stream = streamNumber;
        wanted = events;
        earliest = clock.getAsLong();
        holeCheckedAt = earliest;
        read(header, 0, header.capacity());
        tail = header.getLong(TAIL) & Long.MAX_VALUE >> 1 & -Long.BYTES;
        readRecords(null, tail + capacity);
        free();
        read(header, 0, header.capacity());
        dropped = header.getLong(DROPPED);
        signal();
        write(WANTED, buffer(1).put(0, wanted));
    }

    /** Passes on the finished records, and makes their room free. */
    void drain(RingSink sink) throws IOException {
        long before = tail;
        long lostBefore = lost;
        process.allowListing();
        readRecords(sink, before + capacity);
        if (tail == before && clock.getAsLong() - holeCheckedAt >= PATIENCE) {
            holeCheckedAt = clock.getAsLong();
            long next = nextFinished();
            if (next > tail && holeAt == tail) {
                passHole(sink, next, before + capacity);
            }
            holeAt = next > tail ? tail : -1;
        }
        free();
        countDrops(wanted != 0);
        signal();
        if (lost == lostBefore && tail == before) {
            passOnLoss(sink, lostUntil);
        }
    }

    /** Asks for no more events. A last drain must follow. */
    void turnOff() throws IOException {
        wanted = 0;
        write(WANTED, buffer(1));
        write(SIGNALS, buffer(TAIL - SIGNALS));
    }

    /** Reads what is left, with no wait for unfinished records: their thread may be dead. */
    void drainLast(RingSink sink) throws IOException {
        long limit = tail + capacity;
        process.allowListing();
        readRecords(sink, limit);
        for (int holes = 0; holes < MOST_HOLES && tail < limit; holes++) {
            long next = nextFinished();
            if (next == tail) {
                break;
            }
            passHole(sink, next, limit);
        }
        countDrops(false);
        write(TAIL, buffer(Long.BYTES).putLong(0, tail));
        passOnLoss(sink, lostUntil);
    }

    /** Marks the time since the last event as lost, when the ring cannot be read any more. */
    void giveUp(RingSink sink) throws IOException {
        lose(1);
        passOnLoss(sink, lostUntil);
    }

    private void readRecords(@Nullable RingSink sink, long limit) throws IOException {
        while (tail < limit && isFinished(read(stamps, offset(tail), Long.BYTES), 0, tail)) {
            // A copy is made in no fixed order. So a stamp in the first copy vouches only for the record in the second.
            int inLap = (int) (capacity - (tail & capacity - 1));
            int length = Math.min(WINDOW, inLap + LONGEST_RECORD);
            read(stamps, offset(tail), length);
            VarHandle.fullFence();
            read(records, offset(tail), length);
            latest = clock.getAsLong();
            int at = 0;
            while (at < inLap && at + BODY <= length && isFinished(stamps, at, tail)) {
                int size = records.getChar(at + 8);
                if (size < BODY || size > LONGEST_RECORD || size % Long.BYTES != 0 || at + size > length) {
                    break;
                } else if (sink != null) {
                    passOn(sink, records.slice(at, size).order(ByteOrder.LITTLE_ENDIAN));
                }
                at += size;
                tail += size;
            }
            if (at == 0) {
                return;
            }
        }
    }

    private boolean isFinished(ByteBuffer copy, int at, long position) {
        return copy.getLong(at) == (position ^ key);
    }

    /** The position of the first finished record that closely follows the one at the tail, or else the tail. */
    private long nextFinished() throws IOException {
        for (long from = tail + Long.BYTES; from < tail + WINDOW; ) {
            int length = (int) Math.min(WINDOW, capacity - (from & capacity - 1));
            read(stamps, offset(from), length);
            for (int at = 0; at < length; at += Long.BYTES) {
                if (isFinished(stamps, at, from + at)) {
                    return from + at;
                }
            }
            from += length;
        }
        return tail;
    }

    /** Gives up the records before {@code next}, unless they have just been finished, and reads on. */
    private void passHole(RingSink sink, long next, long limit) throws IOException {
        readRecords(sink, limit);
        if (tail < next) {
            tail = next;
            lose(1);
            readRecords(sink, limit);
        }
    }

    private void passOn(RingSink sink, ByteBuffer record) throws IOException {
        int number = Byte.toUnsignedInt(record.get(10));
        long time = record.getLong(16) - process.clockShift;
        if (number < 1 || number > KINDS.length) {
            for (RingTap tap : taps) {
                ByteBuffer body = record.slice(BODY, record.limit() - BODY).order(ByteOrder.LITTLE_ENDIAN);
                tap.accept(number, Byte.toUnsignedInt(record.get(11)), time, body);
            }
            return; // A later emitter may add kinds to this version.
        }
        RingEntry event = time < earliest || time > latest ? null : parse(KINDS[number - 1], time, record);
        if (event == null) {
            lose(1);
        } else {
            passOnLoss(sink, Math.min(lostUntil, time));
            earliest = time;
            sink.accept(event);
        }
    }

    private @Nullable RingEntry parse(Kind kind, long time, ByteBuffer record) {
        try {
            int flags = Byte.toUnsignedInt(record.get(11));
            int vtid = Math.max(0, record.getInt(12));
            record.position(BODY);
            long high = kind.hasTrace() ? id(record) : 0;
            long low = kind.hasTrace() ? id(record) : 0;
            long span = kind.hasTrace() ? id(record) : kind == Kind.DETACH ? 0 : record.getLong();
            long number =
                    switch (kind) {
                        case START -> id(record);
                        case END, RUNTIME_LOCK -> record.getLong();
                        case ATTACH -> (flags & BY_TIMER) != 0 ? record.getLong() : 0;
                        default -> 0;
                    };
            String service = kind == Kind.START ? text(record) : "";
            String text = kind.hasText() ? text(record) : "";
            int announces = kind == Kind.LOG ? HAS_AGE : kind == Kind.READY ? HAS_TIMEOUT : 0;
            number = (flags & announces) != 0 ? record.getLong() : number;
            int tid = process.tid(vtid);
            return new RingEntry.Event(
                    stream, time, process.origin, vtid, tid, kind, flags, high, low, span, number, service, text);
        } catch (BufferUnderflowException beyondItsRecord) {
            return null;
        }
    }

    private static long id(ByteBuffer record) {
        return Long.reverseBytes(record.getLong());
    }

    private static String text(ByteBuffer record) {
        int length = record.getChar();
        if (length > record.remaining()) {
            throw new BufferUnderflowException();
        }
        int from = record.arrayOffset() + record.position();
        record.position(record.position() + length);
        // CTF ends a string at a zero.
        return length == 0 ? "" : new String(record.array(), from, length, StandardCharsets.UTF_8).replace('\0', ' ');
    }

    /** Tells the writer how far we have read, in one byte, which it cannot see half written. */
    private void free() throws IOException {
        long chunks = tail / (capacity / CHUNKS);
        if (chunks != freed) {
            freed = chunks;
            write(TAIL, buffer(Long.BYTES).putLong(0, tail));
            write(FREED, buffer(1).put(0, (byte) chunks));
        }
    }

    /**
     * A full ring stays full until it is freed. So the drops came after the records that were read, and before now.
     * Records from the meantime count as lost too, since nothing tells which of them came before a drop.
     */
    private void countDrops(boolean stayOn) throws IOException {
        read(header, 0, header.capacity());
        long count = header.getLong(DROPPED);
        boolean givenUp = stayOn && header.get(WANTED) != wanted;
        if (givenUp) {
            write(WANTED, buffer(1).put(0, wanted));
        }
        if (count != dropped || givenUp) {
            lose(Math.max(1, Math.min(MOST_DROPS, count - dropped)));
            dropped = count;
            earliest = lostUntil;
        }
    }

    private void lose(long count) {
        lostFrom = lost == 0 ? earliest : lostFrom;
        lostUntil = clock.getAsLong();
        lost += count;
    }

    private void passOnLoss(RingSink sink, long until) throws IOException {
        if (lost > 0) {
            earliest = Math.max(earliest, until);
            RingEntry loss = new RingEntry.Loss(stream, lostFrom, earliest, lost);
            lost = 0;
            sink.accept(loss);
        }
    }

    private long offset(long position) {
        return RECORDS + (position & capacity - 1);
    }

    private ByteBuffer read(ByteBuffer into, long offset, int length) throws IOException {
        if (file.read(into.clear().limit(length), offset) != length) {
            throw new IOException("its file is shorter than its header says");
        }
        return into;
    }

    private void write(long offset, ByteBuffer bytes) throws IOException {
        requireWhole();
        VarHandle.fullFence();
        file.write(bytes, offset);
    }
}
