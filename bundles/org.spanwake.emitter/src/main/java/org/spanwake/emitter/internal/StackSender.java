package org.spanwake.emitter.internal;

import java.io.IOException;
import java.lang.reflect.InvocationTargetException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.charset.StandardCharsets;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;

/**
 * The thread that runs JFR while a recorder asks for stacks, and sends its files through the ring. So the recorder
 * needs no access to the JVM or to its folders. See "Stacks" in docs/reference/ring-format.md.
 */
final class StackSender extends Thread implements StackSource.ChunkSink {
    // Offsets in the ring's header.
    private static final int RUN = 131;
    private static final int PULSE = 132;

    // The kind of record, and its flags.
    private static final int STACKS = 11;
    private static final int BYTES = 0;
    private static final int STARTING = 1;
    private static final int STARTED = 2;
    private static final int STOPPED = 3;

    private static final String SOURCE = "org.spanwake.emitter.jfr.JfrRun";
    private static final int PIECE = 4000;
    private static final long POLL_MILLIS = 200;
    private static final long EXIT_MILLIS = 3000;

    /** A recorder whose pulse has stood still for so long is taken to be dead. */
    private static final long PATIENCE = TimeUnit.SECONDS.toNanos(5);

    private final Ring ring;
    private final ByteBuffer body = ByteBuffer.allocate(PIECE + 6).order(ByteOrder.LITTLE_ENDIAN);
    private final CountDownLatch settled = new CountDownLatch(1);
    private volatile boolean exiting;
    private int pulse;
    private long pulseSeenAt = System.nanoTime();

    private StackSender(Ring ring) {
        super("spanwake-stacks");
        this.ring = ring;
        setDaemon(true);
        setContextClassLoader(null);
    }

    /** If a recorder asks already, waits for JFR, so that a program's first spans have stacks. */
    static void start(Ring ring, long seconds) {
        StackSender sender = new StackSender(ring);
        sender.start();
        try {
            sender.settled.await(ring.header(RUN) == 0 ? 0 : seconds, TimeUnit.SECONDS);
        } catch (InterruptedException e) {
            currentThread().interrupt();
        }
    }

    @Override
    public void run() {
        for (int failed = 0; !exiting; ) {
            int asked = askedRun();
            if (asked != 0 && asked != failed) {
                failed = serve(asked) ? 0 : asked;
            } else {
                failed = asked;
                pause(POLL_MILLIS);
            }
        }
    }

    /** The number of the run that a living recorder asks for, or 0. */
    private int askedRun() {
        return isRecorderAlive() ? ring.header(RUN) : 0;
    }

    private boolean isRecorderAlive() {
        int now = ring.header(PULSE);
        if (now != pulse) {
            pulse = now;
            pulseSeenAt = System.nanoTime();
        }
        return System.nanoTime() - pulseSeenAt < PATIENCE;
    }

    /** Returns false if JFR could not go on. A run that ended for a stalled recorder begins again with its pulse. */
    private boolean serve(int run) {
        Thread atExit = new Thread(this::finishAtExit, "spanwake-exit");
        try {
            Runtime.getRuntime().addShutdownHook(atExit);
            tell(STARTING, "");
            String problem = record(run);
            tell(STOPPED, exiting ? "" : problem);
            Runtime.getRuntime().removeShutdownHook(atExit);
            return problem.isEmpty();
        } catch (IllegalStateException shutdownInProgress) {
            exiting = true;
            return false;
        } finally {
            settled.countDown();
        }
    }

    /** Returns why the run ended early, or nothing. */
    private String record(int run) {
        try (StackSource source = open()) {
            tell(STARTED, "");
            settled.countDown();
            // Nobody has watched the pulse during the start, in which it may have come round to the same value.
            pulseSeenAt = System.nanoTime();
            while (askedRun() == run && !exiting) {
                source.poll();
                pause(POLL_MILLIS);
            }
            return "";
        } catch (LinkageError e) {
            return "its Java lacks the module jdk.jfr";
        } catch (Throwable e) {
            return e.getClass() == IOException.class ? String.valueOf(e.getMessage()) : "JFR failed (" + e + ")";
        }
    }

    private StackSource open() throws Throwable {
        if (System.getProperty("java.specification.version").matches("1\\.8|9|1[0-3]")) {
            throw new IOException("they need Java 14 or later");
        }
        try {
            return (StackSource) Class.forName(SOURCE)
                    .getConstructor(StackSource.ChunkSink.class)
                    .newInstance(this);
        } catch (InvocationTargetException e) {
            throw e.getCause() == null ? e : e.getCause();
        }
    }

    private void finishAtExit() {
        exiting = true;
        LockSupport.unpark(this);
        try {
            join(EXIT_MILLIS);
        } catch (InterruptedException e) {
            currentThread().interrupt();
        }
    }

    @Override
    public void write(int offset, byte[] bytes) throws IOException {
        for (int from = 0; from < bytes.length; from += PIECE) {
            if (!send(BYTES, offset + from, bytes, from, Math.min(PIECE, bytes.length - from))) {
                throw new IOException("the recorder did not read them in time");
            }
        }
    }

    private void tell(int state, String text) {
        byte[] bytes = text.getBytes(StandardCharsets.UTF_8);
        send(state, 0, bytes, 0, Math.min(PIECE, bytes.length));
    }

    /** Waits until the ring has room to spare, so that no sync event is dropped for the sake of stacks. */
    private boolean send(int flags, int offset, byte[] bytes, int from, int length) {
        body.clear();
        body.putInt(offset).putShort((short) length).put(bytes, from, length);
        while (!ring.offer(STACKS, flags, body.array(), body.position())) {
            if (!isRecorderAlive()) {
                return false;
            }
            pause(5);
        }
        return true;
    }

    private static void pause(long millis) {
        // An interrupt is meant for the application's threads, and would make every park return at once.
        interrupted();
        LockSupport.parkNanos(TimeUnit.MILLISECONDS.toNanos(millis));
    }
}
