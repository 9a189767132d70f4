package org.spanwake.emitter.internal;

import java.io.FileNotFoundException;
import java.io.IOException;
import java.lang.invoke.MethodHandle;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import java.util.function.BooleanSupplier;
import java.util.function.ObjLongConsumer;
import org.jspecify.annotations.Nullable;

/**
 * The JVM's one connection to LTTng: tells whether a session records sync events, and passes them to the tracepoint.
 *
 * <p>Only one class loader can load a native library, but several may hold a copy of this class. So the connection is a
 * thread, which the other copies find by its name and use through interfaces of the JDK. The version in the name
 * identifies the contract of those interfaces.
 */
final class Connection extends Thread implements BooleanSupplier, ObjLongConsumer<String[]> {
    static final String LOGGER = "org.spanwake.sync.v1";

    /**
     * The thread's name. A string literal is one object in the whole JVM, so all copies of this class also lock on it.
     */
    private static final String NAME = "spanwake-v1";

    private static final int INFO = 800;

    private final CountDownLatch settled = new CountDownLatch(1);
    private final DaemonClient rootDaemon = new DaemonClient(true);
    private final DaemonClient userDaemon = new DaemonClient(false);
    private final boolean hasRing;
    private volatile @Nullable MethodHandle tracepoint;

    private Connection(boolean hasRing) {
        super(NAME);
        this.hasRing = hasRing;
        setDaemon(true);
        setContextClassLoader(null);
    }

    /**
     * Finds the JVM's connection, or starts it. After starting it, waits briefly for LTTng to answer, so that a
     * program's first spans are recorded.
     */
    static Thread shared(boolean hasRing) {
        synchronized (NAME) {
            ThreadGroup rootGroup = currentThread().getThreadGroup();
            while (rootGroup.getParent() != null) {
                rootGroup = rootGroup.getParent();
            }
            Thread[] threads = new Thread[2 * rootGroup.activeCount() + 64];
            for (int i = rootGroup.enumerate(threads) - 1; i >= 0; i--) {
                if (threads[i].getName().equals(NAME) && threads[i] instanceof ObjLongConsumer) {
                    return threads[i];
                }
            }
            Connection connection = new Connection(hasRing);
            connection.start();
            try {
                connection.settled.await(Settings.number("spanwake.wait", 3), TimeUnit.SECONDS);
            } catch (InterruptedException e) {
                currentThread().interrupt();
            }
            return connection;
        }
    }

    @Override
    public void run() {
        try {
            ClassLoader lttngLoader = LttngAgent.load();
            tracepoint = LttngAgent.tracepoint(lttngLoader);
            rootDaemon.start(lttngLoader);
            userDaemon.start(lttngLoader);
            while (!(rootDaemon.hasSettled() && userDaemon.hasSettled())) {
                pause(10);
            }
            watch();
        } catch (IOException e) {
            // With a ring, LTTng is missed only by a user who has said where it should be.
            if (!(hasRing && e instanceof FileNotFoundException && !LttngAgent.isPathGiven())) {
                warnOnce(e.getMessage() + consequence());
            }
        } catch (Throwable e) {
            warnOnce("LTTng's Java agent cannot be used (" + e + ")." + consequence());
        } finally {
            settled.countDown();
        }
    }

    private String consequence() {
        return hasRing ? " Only 'spanwake record' gets sync events." : " The application runs without sync events.";
    }

    private void watch() {
        while (true) {
            if (!(rootDaemon.checkConnection() | userDaemon.checkConnection())) {
                warnOnce("no LTTng session daemon answers. Sync events are emitted while 'spanwake record' runs.");
            } else if (settled.getCount() > 0 && !getAsBoolean()) {
                warnOnce(
                        "no LTTng session records this JVM yet. Sync events are emitted while 'spanwake record' runs.");
            }
            settled.countDown();
            pause(1000);
        }
    }

    private static void pause(long millis) {
        try {
            sleep(millis);
        } catch (InterruptedException meantForTheApplicationsThreads) {
            return;
        }
    }

    private static void warnOnce(String message) {
        Notice.once("lttng", message);
    }

    /** Whether a session records sync events. */
    @Override
    public boolean getAsBoolean() {
        return rootDaemon.isRecording() || userDaemon.isRecording();
    }

    /**
     * Emits one event. {@code fields} holds its {@code msg}, {@code class_name} and {@code method_name}, and {@code
     * number} is its {@code long_millis}.
     */
    @Override
    public void accept(String[] fields, long number) {
        MethodHandle target = tracepoint;
        try {
            if (target != null) {
                target.invokeExact(fields[0], LOGGER, fields[1], fields[2], number, INFO, 0);
            }
        } catch (Throwable e) {
            Notice.failed(e);
        }
    }
}
