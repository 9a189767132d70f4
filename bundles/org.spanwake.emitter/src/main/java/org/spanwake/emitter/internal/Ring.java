package org.spanwake.emitter.internal;

import java.io.IOException;
import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.MethodType;
import java.lang.reflect.Field;
import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import java.nio.file.Paths;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.locks.LockSupport;
import org.jspecify.annotations.Nullable;

/**
 * Writes sync events to a ring in shared memory, from any thread and without a lock. See
 * docs/reference/ring-format.md. Each copy of this class in a JVM has a ring of its own.
 */
final class Ring {
    // Offsets in the header.
    private static final int DROPPED = 64;
    private static final int WANTED = 128;
    private static final int FREED = 129;

    /** The value of WANTED by which a recorder asks only for the events that do not go to LTTng. */
    private static final int BESIDE_LTTNG = 2;

    // The kinds of record.
    static final int START = 1;
    static final int END = 2;
    static final int LOG = 3;
    static final int ATTACH = 4;
    static final int DETACH = 5;
    static final int MOUNT = 6;
    static final int UNMOUNT = 7;
    static final int READY = 8;

    private static final int HAS_TIMEOUT = 16;
    private static final int BODY = 24;
    private static final int CHUNKS = 16;

    /** A recorder that has left the ring full for so long is taken to be dead. */
    private static final long PATIENCE = TimeUnit.SECONDS.toNanos(10);

    private static final long FULL = -1;
    private static final MethodHandle RELEASE_FENCE = findReleaseFence();

    private final RingFile file;
    private final ByteBuffer memory;
    private final int capacity;
    private final int chunkShift;
    private final AtomicLong head = new AtomicLong();
    private final AtomicLong dropped = new AtomicLong();
    private volatile long fullAt = FULL;
    private volatile long fullSince;

    private Ring(RingFile file, int capacity) {
        this.file = file;
        this.memory = file.memory;
        this.capacity = capacity;
        chunkShift = Integer.numberOfTrailingZeros(capacity / CHUNKS);
    }

    /** Makes a ring as the options say. If that fails, it tells the user and returns null. */
    static @Nullable Ring create() {
        String folder = Settings.get("spanwake.ring.folder", "/dev/shm");
        long kibibytes = Math.max(64, Math.min(64 << 10, Settings.number("spanwake.ring.kib", 4 << 10)));
        int capacity = Integer.highestOneBit((int) kibibytes) << 10;
        try {
            ThreadIds.current();
            return new Ring(new RingFile(Paths.get(folder), capacity), capacity);
        } catch (IOException | RuntimeException e) {
            Notice.once(
                    "ring",
                    "no ring of " + (capacity >> 10) + " KiB can be made in " + folder + " (" + e
                            + "), so sync events can only go to LTTng. Make room there, or set spanwake.ring.kib or"
                            + " spanwake.ring.folder.");
            return null;
        }
    }

    /** Waits for a recorder to turn the ring on, so that a program's first spans are recorded. */
    void awaitRecorder(long seconds) {
        long end = System.nanoTime() + TimeUnit.SECONDS.toNanos(seconds);
        while (!isWanted(false)
                && System.nanoTime() - end < 0
                && !Thread.currentThread().isInterrupted()) {
            LockSupport.parkNanos(TimeUnit.MILLISECONDS.toNanos(5));
        }
    }

    /** Whether a recorder wants an event, given whether LTTng gets it. */
    boolean isWanted(boolean goesToLttng) {
        int wanted = memory.get(WANTED);
        return wanted != 0 && !(goesToLttng && wanted == BESIDE_LTTNG);
    }

    /**
     * Writes a record, of those arguments that its kind has. All kinds share this code because a service runs it with
     * cold caches, where fetching the code costs more than running it. For the same reason it calls and allocates
     * nothing. A trace id may lack its first 16 digits.
     */
    void write(int kind, int flags, String trace, String span, String parent, long nanos, String service, String text) {
        int ids = kind == DETACH ? 0 : kind == START ? 4 : 3;
        int texts = kind == START ? 2 : kind <= LOG ? 1 : 0;
        boolean timedLog = kind == LOG && flags == 1;
        String serviceBytes = utf8(service);
        String textBytes = utf8(text);
        int numbers = ids + (kind == END || timedLog ? 1 : 0);
        long position = reserve(kind, flags, 8 * numbers + 2 * texts + serviceBytes.length() + textBytes.length());
        if (position == FULL) {
            return;
        }
        int at = offset(position) + BODY;
        // Loops that shift are not unrolled by the JIT compiler.
        for (int id = 1; id < 1 << ids; id <<= 1, at += 8) {
            String hex = id <= 2 ? trace : id == 4 ? span : parent;
            memory.putLong(at, idBytes(hex, hex.length() - (id == 1 ? 32 : 16)));
        }
        if (kind == END) {
            memory.putLong(at, nanos);
            at += 8;
        }
        for (int left = texts; left != 0; left >>= 1) {
            at = putText(at, left == 2 ? serviceBytes : textBytes);
        }
        if (timedLog) {
            memory.putLong(at, nanos);
        }
        commit(position);
    }

    /** Writes a record whose body is the id of a user-level thread, and its timeout unless that is 0. */
    void write(int kind, int flags, long id, long timeoutNanos) {
        boolean timed = timeoutNanos != 0;
        long position = reserve(kind, timed ? flags | HAS_TIMEOUT : flags, timed ? 16 : 8);
        if (position != FULL) {
            memory.putLong(offset(position) + BODY, id);
            if (timed) {
                memory.putLong(offset(position) + BODY + 8, timeoutNanos);
            }
            commit(position);
        }
    }

    /**
     * Writes a record with a body of up to 4072 bytes, unless half of the ring is unread. So bulky data that can wait
     * leaves room for events that cannot.
     */
    boolean offer(int kind, int flags, byte[] body, int length) {
        long position = unreadChunks(head.get()) < CHUNKS / 2 ? reserve(kind, flags, length) : FULL;
        if (position != FULL) {
            ByteBuffer ours = memory.duplicate();
            ours.position(offset(position) + BODY);
            ours.put(body, 0, length);
            commit(position);
        }
        return position != FULL;
    }

    /** A byte of the header, unsigned. */
    int header(int offset) {
        return memory.get(offset) & 0xFF;
    }

    private long unreadChunks(long position) {
        return (position >>> chunkShift) - memory.get(FREED) & 0xFF;
    }

    /** Takes room for a record and writes its head. Returns its position, or FULL. */
    private long reserve(int kind, int flags, int bodyBytes) {
        int size = BODY + bodyBytes + 7 & ~7;
        int thread = ThreadIds.current();
        while (true) {
            // The clock is read between reading the head and moving it, so the records are in order of time.
            long position = head.get();
            long time = System.nanoTime();
            if (unreadChunks(position) >= CHUNKS - 1) {
                // A thread that was held up may have a position which the recorder has since passed.
                if (position == head.get()) {
                    drop(position, time);
                    return FULL;
                }
            } else if (head.compareAndSet(position, position + size)) {
                int at = offset(position);
                memory.putLong(at + 8, size | kind << 16 | flags << 24 | (long) thread << 32);
                memory.putLong(at + 16, time);
                return position;
            }
        }
    }

    private void drop(long position, long time) {
        // Stores may overtake one another, so each thread repeats its own until it has stored the latest count.
        for (long count = dropped.incrementAndGet(), stored = 0; count != stored; count = dropped.addAndGet(0)) {
            memory.putLong(DROPPED, count);
            stored = count;
        }
        if (position != fullAt) {
            fullSince = time;
            fullAt = position;
        } else if (time - fullSince > PATIENCE) {
            memory.put(WANTED, (byte) 0);
        }
    }

    private void commit(long position) {
        try {
            RELEASE_FENCE.invokeExact();
        } catch (Throwable e) {
            throw new IllegalStateException(e);
        }
        memory.putLong(offset(position), position ^ file.key);
    }

    private int offset(long position) {
        return RingFile.HEADER + ((int) position & capacity - 1);
    }

    /** Turns 16 hex digits into 8 bytes, of which the first is the lowest. Digits before the text's start are 0. */
    private static long idBytes(String hex, int from) {
        long id = 0;
        for (int left = from < 0 ? 0 : 0xFFFF, i = from; left != 0; left >>= 1, i++) {
            char digit = hex.charAt(i);
            id = id << 4 | (digit & 15) + (digit >> 6) * 9;
        }
        return Long.reverseBytes(id);
    }

    private int putText(int at, String bytes) {
        memory.putShort(at, (short) bytes.length());
        for (int i = 0; i < bytes.length(); i++) {
            memory.put(at + 2 + i, (byte) bytes.charAt(i));
        }
        return at + 2 + bytes.length();
    }

    /** A text's UTF-8, with a character for each byte. For ASCII, that is the text itself. */
    private static String utf8(String text) {
        for (int i = 0; i < text.length(); i++) {
            if (text.charAt(i) >= 0x80) {
                return new String(text.getBytes(StandardCharsets.UTF_8), StandardCharsets.ISO_8859_1);
            }
        }
        return text;
    }

    /** Java 8 has a fence only in Unsafe, of whose use later versions warn. */
    private static MethodHandle findReleaseFence() {
        MethodType type = MethodType.methodType(void.class);
        try {
            try {
                return MethodHandles.publicLookup()
                        .findStatic(Class.forName("java.lang.invoke.VarHandle"), "releaseFence", type);
            } catch (ClassNotFoundException java8) {
                Field unsafe = Class.forName("sun.misc.Unsafe").getDeclaredField("theUnsafe");
                unsafe.setAccessible(true);
                return MethodHandles.publicLookup().bind(unsafe.get(null), "storeFence", type);
            }
        } catch (ReflectiveOperationException e) {
            throw new IllegalStateException(e);
        }
    }
}
