package org.spanwake.emitter.internal;

import java.io.IOException;
import java.lang.invoke.MethodHandle;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import java.util.function.BooleanSupplier;
import java.util.function.ObjLongConsumer;
import org.jspecify.annotations.Nullable;

/**
 * The JVM's one connection to LTTng: tells whether a session wants sync events, and hands them to the tracepoint.
 *
 * <p>Only one class loader can load a native library, but several may hold a copy of this class. So the connection is
 * a thread, which the other copies find by its name and use through interfaces of the JDK. The name's version stands
 * for the meaning of those interfaces.
 */
final class Connection extends Thread implements BooleanSupplier, ObjLongConsumer<String[]> {
    static final String LOGGER = "org.spanwake.sync.v1";

    /** A literal is one object in the whole JVM, so this is also the lock of all copies. */
    private static final String NAME = "spanwake-v1";

    private static final int INFO = 800;

    private final CountDownLatch settled = new CountDownLatch(1);
    private final DaemonClient root = new DaemonClient(true);
    private final DaemonClient user = new DaemonClient(false);
    private volatile @Nullable MethodHandle tracepoint;

    private Connection() {
        super(NAME);
        setDaemon(true);
        setContextClassLoader(null);
    }

    /** Waits a little for a new connection, so that a program's first spans are recorded. */
    static Thread shared() {
        synchronized (NAME) {
            ThreadGroup all = currentThread().getThreadGroup();
            while (all.getParent() != null) {
                all = all.getParent();
            }
            Thread[] threads = new Thread[2 * all.activeCount() + 64];
            for (int i = all.enumerate(threads) - 1; i >= 0; i--) {
                if (threads[i].getName().equals(NAME) && threads[i] instanceof ObjLongConsumer) {
                    return threads[i];
                }
            }
            Connection connection = new Connection();
            connection.start();
            try {
                String seconds = Settings.get("spanwake.wait", "");
                connection.settled.await(seconds.matches("\\d{1,9}") ? Long.parseLong(seconds) : 3, TimeUnit.SECONDS);
            } catch (InterruptedException e) {
                currentThread().interrupt();
            }
            return connection;
        }
    }

    @Override
    public void run() {
        try {
            ClassLoader lttng = LttngAgent.load();
            tracepoint = LttngAgent.tracepoint(lttng);
            root.start(lttng);
            user.start(lttng);
            while (!(root.hasSettled() && user.hasSettled())) {
                pause(10);
            }
            watch();
        } catch (IOException e) {
            tell(e.getMessage() + " The application runs without sync events.");
        } catch (Throwable e) {
            tell("LTTng's Java agent cannot be used (" + e + "). The application runs without sync events.");
        } finally {
            settled.countDown();
        }
    }

    private void watch() {
        while (true) {
            if (!(root.checkConnection() | user.checkConnection())) {
                tell("no LTTng session daemon answers. Sync events are emitted while 'spanwake record' runs.");
            } else if (settled.getCount() > 0 && !getAsBoolean()) {
                tell("no LTTng session records this JVM yet. Sync events are emitted while 'spanwake record' runs.");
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

    private static void tell(String message) {
        Notice.once("lttng", message);
    }

    @Override
    public boolean getAsBoolean() {
        return root.isRecording() || user.isRecording();
    }

    /** Emits {@code msg}, {@code class_name} and {@code method_name}, with a number for {@code long_millis}. */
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
