package org.spanwake.cli.record;

import java.io.Closeable;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;
import java.util.function.LongPredicate;
import java.util.function.Predicate;
import org.apache.commons.io.IOUtils;
import org.jspecify.annotations.Nullable;
import org.spanwake.cli.rings.RingTap;
import org.spanwake.engine.internal.io.InputException;
import org.spanwake.engine.internal.text.Words;

/**
 * Has the emitters of JVMs run JFR, and saves the files that they send through their rings. It opens nothing of a
 * JVM's, and chooses the files' names itself. See "Stacks" in docs/reference/ring-format.md.
 */
final class JvmStacks implements RingTap.Factory, Closeable {
    // Offsets in a ring's header.
    private static final int RUN = 131;
    private static final int PULSE = 132;

    // The kind of record, and its flags.
    private static final int STACKS = 11;
    private static final int BYTES = 0;
    private static final int STARTING = 1;
    private static final int STARTED = 2;
    private static final int STOPPED = 3;

    /** How long an emitter may take to notice a request, to start JFR, and to stop it. */
    private static final long NOTICE_MILLIS = 500;

    private static final long START_MILLIS = 30_000;
    private static final long STOP_MILLIS = 3000;

    /** What each file counts for beyond its bytes, which bounds their number. */
    private static final long FILE_BYTES = 64 << 10;

    /** A flight recorder lets a file grow to this at least, since each begins with JFR's description of its events. */
    private static final long LEAST_SPLIT = 512 << 10;

    private final Path output;
    private final LongPredicate follows;
    private final long maxBytes;
    private final boolean flight;
    private final Consumer<String> say;
    private final Map<Long, Jvm> jvms = new HashMap<>();

    /** A flight recorder's files that are complete, oldest first. */
    private final Deque<JfrFile> history = new ArrayDeque<>();

    private long bytes;
    private int files;

    /**
     * A {@code flight} recorder keeps the newest {@code maxBytes} for a snapshot or a chunk, and any other the first.
     */
    JvmStacks(Path output, LongPredicate follows, long maxBytes, boolean flight, Consumer<String> say) {
        this.output = output;
        this.follows = follows;
        this.maxBytes = maxBytes;
        this.flight = flight;
        this.say = say;
    }

    /** Only one of a JVM's rings is asked, or each would send the same events. */
    @Override
    public synchronized @Nullable RingTap open(long pid, long clockShift) {
        return jvms.containsKey(pid) || !follows.test(pid) ? null : jvms.computeIfAbsent(pid, Jvm::new);
    }

    /** Waits until JFR runs in the JVMs that have been found. Other programs never answer. */
    synchronized void awaitStart(BooleanSupplier cancelled) {
        await(jvm -> jvm.state == BYTES, NOTICE_MILLIS, cancelled);
        await(jvm -> jvm.state == STARTING, START_MILLIS, cancelled);
    }

    /** Saves the stacks since the last snapshot below a folder. Each JVM ends its file for this, and begins another. */
    synchronized void snapshot(Path folder) throws IOException {
        jvms.values().forEach(Jvm::split);
        await(jvm -> jvm.splitting, STOP_MILLIS, () -> false);
        jvms.values().stream().filter(jvm -> jvm.splitting).forEach(Jvm::endFile);
        while (!history.isEmpty()) {
            history.element().copyTo(folder);
            forgetOldest();
        }
    }

    private void await(Predicate<Jvm> busy, long millis, BooleanSupplier cancelled) {
        long end = System.nanoTime() + TimeUnit.MILLISECONDS.toNanos(millis);
        try {
            while (jvms.values().stream().anyMatch(busy) && System.nanoTime() - end < 0 && !cancelled.getAsBoolean()) {
                wait(20);
            }
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
    }

    private void reserve(long more) throws IOException {
        while (bytes + more > maxBytes && !history.isEmpty()) {
            forgetOldest();
        }
        if (bytes + more > maxBytes) {
            throw new IOException("stacks may take " + Words.size(maxBytes)
                    + (flight ? " of a snapshot" : " of this recording") + ", and have reached that");
        }
        bytes += more;
    }

    private void forgetOldest() {
        JfrFile oldest = history.remove();
        bytes -= FILE_BYTES + oldest.size() - JfrFile.HEADER;
        IOUtils.closeQuietly(oldest);
    }

    @Override
    public synchronized void close() {
        List.copyOf(jvms.values()).forEach(Jvm::close);
        while (!history.isEmpty()) {
            forgetOldest();
        }
    }

    private final class Jvm implements RingTap {
        private final long pid;

        /** The flags of its last record other than bytes, or BYTES if there was none. */
        private int state = BYTES;

        /** Whether to ask for a new run of JFR, and whether the old one has yet to end. */
        private boolean renew = true;

        private boolean splitting;
        private boolean sent;
        private boolean givenUp;
        private @Nullable JfrFile file;

        Jvm(long pid) {
            this.pid = pid;
        }

        @Override
        public void signal(Header header) throws IOException {
            synchronized (JvmStacks.this) {
                header.put(PULSE, header.get(PULSE) + 1);
                if (renew) {
                    header.put(RUN, givenUp ? 0 : header.get(RUN) % 255 + 1);
                    renew = false;
                }
            }
        }

        void split() {
            if (state == STARTED && !splitting && !givenUp) {
                renew = true;
                splitting = true;
            }
        }

        @Override
        public void accept(int kind, int flags, long time, ByteBuffer body) {
            if (kind != STACKS || flags > STOPPED || body.remaining() < 6 || body.getChar(4) > body.remaining() - 6) {
                return;
            }
            ByteBuffer content = body.slice(6, body.getChar(4));
            synchronized (JvmStacks.this) {
                if (flags == BYTES) {
                    take(body.getInt(0), content);
                    return;
                }
                state = flags;
                if (flags == STOPPED) {
                    splitting = false;
                    endFile();
                    if (content.hasRemaining()) {
                        giveUp(StandardCharsets.UTF_8.decode(content).toString().replaceAll("\\R", " "));
                    }
                }
            }
        }

        private void take(int offset, ByteBuffer content) {
            try {
                if (offset == JfrFile.HEADER && !givenUp) {
                    endFile();
                    reserve(FILE_BYTES);
                    file = new JfrFile(output, pid + "-" + files++ + ".jfr", !flight);
                }
                JfrFile current = file;
                if (current == null) {
                    return;
                }
                reserve(offset == current.size() ? content.remaining() : 0);
                if (!current.write(offset, content)) {
                    throw new IOException("a part of JFR's file is missing");
                }
                sent |= offset == 0;
                if (flight && current.size() > Math.max(LEAST_SPLIT, maxBytes / 4 / jvms.size())) {
                    split();
                }
            } catch (IOException e) {
                giveUp(InputException.describe(e));
            }
        }

        void endFile() {
            JfrFile ended = file;
            file = null;
            if (ended != null && ended.isPartial() && !givenUp) {
                say.accept("process " + pid + " did not finish sending its stacks, so the latest are missing.");
            }
            try {
                if (ended != null && flight) {
                    history.add(ended);
                } else if (ended != null) {
                    ended.close();
                }
            } catch (IOException e) {
                giveUp(InputException.describe(e));
            }
        }

        private void giveUp(String reason) {
            if (!givenUp) {
                givenUp = true;
                renew = true;
                endFile();
                say.accept("process " + pid + (sent ? " gives no more stacks: " : " gives no stacks: ") + reason + ".");
            }
        }

        @Override
        public boolean isFinished() {
            synchronized (JvmStacks.this) {
                return givenUp || (state != STARTING && state != STARTED);
            }
        }

        @Override
        public void close() {
            synchronized (JvmStacks.this) {
                endFile();
                jvms.remove(pid, this);
            }
        }
    }
}
