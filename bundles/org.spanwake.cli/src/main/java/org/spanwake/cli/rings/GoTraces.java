package org.spanwake.cli.rings;

import static java.util.Objects.requireNonNull;

import java.io.Closeable;
import java.io.IOException;
import java.io.InterruptedIOException;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import org.spanwake.engine.internal.text.Words;

/**
 * Saves the execution traces that Go's emitter sends through its ring: each run as a file that {@code go tool trace}
 * opens. See docs/reference/ring-format.md.
 */
public final class GoTraces implements RingTap.Factory {
    public static final String FOLDER = "go";

    private static final int PIECE = 10;

    /** The byte of a ring's header that makes the emitter end its run and begin another, when it changes. */
    private static final int RESTART = 130;

    // The flags of a piece.
    private static final int FIRST = 1;
    private static final int LAST = 2;
    private static final int BATCH = 4;
    private static final int CUT = 8;

    /** The bytes of a piece's number and length. */
    private static final int HEAD = 6;

    /** A process must not fill the disk with empty files. */
    private static final int MOST_RUNS = 10_000;

    /** How long a snapshot waits for the emitters' last generations. */
    private static final long PATIENCE_MILLIS = 3000;

    /** Takes the bytes of one run. */
    interface Run extends Closeable {
        void add(ByteBuffer bytes, boolean startsBatch) throws IOException;
    }

    private final Path output;
    private final @Nullable GoHistory history;
    private final Consumer<String> say;
    private final Set<Tap> taps = new HashSet<>();
    private int runs;

    /** With {@code historyBytes} above 0, it writes only snapshots and chunks, and keeps that much for them. */
    public GoTraces(Path output, long historyBytes, Consumer<String> say) {
        this.output = output;
        this.history = historyBytes > 0 ? new GoHistory(historyBytes) : null;
        this.say = say;
    }

    @Override
    public synchronized RingTap open(long pid, long clockShift) {
        Tap tap = new Tap(pid, clockShift);
        taps.add(tap);
        return tap;
    }

    /** Has the emitters end their runs, and saves those below a folder. The rings must be drained meanwhile. */
    public void snapshot(Path folder) throws IOException {
        if (history != null) {
            save(awaitRuns(history), folder);
        }
    }

    /** Saves the generations that are complete below a folder. The runs go on, so the chunks leave nothing out. */
    public void rotate(Path chunk) throws IOException {
        Map<String, List<ByteBuffer>> complete;
        synchronized (this) {
            complete = requireNonNull(history).takeComplete();
        }
        save(complete, chunk);
    }

    private static void save(Map<String, List<ByteBuffer>> runs, Path folder) throws IOException {
        for (Map.Entry<String, List<ByteBuffer>> run : runs.entrySet()) {
            try (Run file = create(folder, run.getKey())) {
                for (ByteBuffer bytes : run.getValue()) {
                    file.add(bytes, true);
                }
            }
        }
    }

    private synchronized Map<String, List<ByteBuffer>> awaitRuns(GoHistory from) throws IOException {
        int before = runs;
        taps.forEach(tap -> tap.restarts += tap.run == null ? 0 : 1);
        long deadline = System.nanoTime() + TimeUnit.MILLISECONDS.toNanos(PATIENCE_MILLIS);
        while (taps.stream().anyMatch(tap -> tap.run != null && tap.number < before)
                && System.nanoTime() - deadline < 0) {
            try {
                wait(10);
            } catch (InterruptedException e) {
                throw new InterruptedIOException();
            }
        }
        return from.takeRuns(before);
    }

    private static Run create(Path recording, String name) throws IOException {
        // Other users must not read what a private ring held.
        Path folder = Files.createDirectories(recording.resolve(FOLDER));
        Files.setPosixFilePermissions(folder, PosixFilePermissions.fromString("rwxrwx---"));
        FileChannel file =
                FileChannel.open(folder.resolve(name), StandardOpenOption.CREATE_NEW, StandardOpenOption.WRITE);
        return new Run() {
            @Override
            public void add(ByteBuffer bytes, boolean startsBatch) throws IOException {
                while (bytes.hasRemaining()) {
                    file.write(bytes);
                }
            }

            @Override
            public void close() throws IOException {
                file.close();
            }
        };
    }

    /** Puts one ring's pieces together. A run with a piece missing ends there. */
    private final class Tap implements RingTap {
        private final long pid;
        private final long clockShift;
        private @Nullable Run run;
        private int number;
        private int nextPiece;
        private int ownRuns;
        private int restarts;
        private boolean awaitsRestart;
        private boolean told;

        Tap(long pid, long clockShift) {
            this.pid = pid;
            this.clockShift = clockShift;
        }

        @Override
        public void accept(int kind, int flags, long time, ByteBuffer body) throws IOException {
            if (kind == PIECE && body.remaining() >= HEAD) {
                int piece = body.getInt();
                int length = body.getChar();
                synchronized (GoTraces.this) {
                    if ((flags & FIRST) != 0) {
                        begin();
                    }
                    Run current = run;
                    if (current != null && piece == nextPiece++ && length <= body.remaining()) {
                        current.add(body.slice(body.position(), length), (flags & BATCH) != 0);
                    } else if (!awaitsRestart) {
                        // A piece was lost, or the run began before this recorder did.
                        end();
                        restarts++;
                        awaitsRestart = true;
                    }
                    if ((flags & LAST) != 0) {
                        end();
                    }
                    if ((flags & CUT) != 0) {
                        tell("it did not fit the ring. Start the service with a larger SPANWAKE_RING_KIB (the default"
                                + " is 4096)");
                    }
                }
            }
        }

        private void begin() throws IOException {
            end();
            awaitsRestart = history == null && ++ownRuns > MOST_RUNS;
            if (awaitsRestart) {
                tell("it began more than " + Words.number(MOST_RUNS) + " times. Call ForceFlush less often");
                return;
            }
            number = runs++;
            nextPiece = 0;
            String name = Math.max(0, pid) + "-" + number + (clockShift == 0 ? "" : "_" + clockShift) + ".trace";
            run = history == null ? create(output, name) : history.begin(number, name);
        }

        private void end() throws IOException {
            try (Run last = run) {
                run = null;
            }
        }

        private void tell(String reason) {
            if (!told) {
                told = true;
                say.accept("some of the execution trace of process " + pid + " is lost: " + reason + ".");
            }
        }

        @Override
        public void signal(Header header) throws IOException {
            synchronized (GoTraces.this) {
                header.put(RESTART, restarts);
            }
        }

        @Override
        public boolean isFinished() {
            synchronized (GoTraces.this) {
                return run == null;
            }
        }

        @Override
        public void close() throws IOException {
            synchronized (GoTraces.this) {
                taps.remove(this);
                if (run != null) {
                    tell("up to its last second was not sent. Have the service shut its tracer provider down before it"
                            + " exits, or end the recording first");
                }
                end();
            }
        }
    }
}
