package org.spanwake.emitter.internal;

import java.lang.instrument.Instrumentation;
import java.net.URL;
import java.util.Arrays;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.ObjLongConsumer;
import org.jspecify.annotations.Nullable;

/**
 * The JVM's one set of hooks in {@code java.lang.VirtualThread}. That class sees only the JDK, and several class
 * loaders may hold a copy of this one. So the listeners are static fields of a class that is defined in {@code
 * java.lang}. The version in its name identifies the fields and the events.
 */
public final class VirtualThreadHooks {
    /** A string literal is one object in the whole JVM, so all copies of this class also lock on it. */
    public static final String HOLDER = "java.lang.SpanwakeHooksV1";

    // The fields with listeners. Each is called with a virtual thread and one of the events below.
    public static final String SWITCHES = "switches";
    public static final String PARKS = "parks";
    private static final String IDLE = "idle";
    public static final List<String> LISTENERS = Arrays.asList(SWITCHES, PARKS, IDLE);
    public static final ObjLongConsumer<Thread> NOBODY = (thread, event) -> {};

    /** The field with a thread-local variable of each carrier. It is set last, once the hooks work. */
    public static final String CARRIER_IDS = "carrierIds";

    // Switches, told on the carrier.
    public static final int MOUNTS = 0;
    public static final int YIELDS = 1;
    public static final int BLOCKS = 2;
    public static final int ENDS = 3;

    // Switches, told on the thread that hands the virtual one to the scheduler.
    public static final int UNPARKED = 4;
    public static final int STARTED = 5;
    public static final int UNBLOCKED = 6;
    public static final int TIMED_OUT = 7;

    // Parks, told on the virtual thread.
    public static final int PARK_BEGINS = 8;
    public static final int PARK_ENDS = 9;

    /** TIMED_OUT has the timeout's nanoseconds, times this, added to it. */
    public static final int EVENTS = 16;

    private static final String INSTALLER = "org.spanwake.emitter.virtual.HookInstaller";

    private VirtualThreadHooks() {}

    /** Sets the hooks, unless that was tried before or the JVM has no virtual threads. */
    public static void install(Instrumentation instrumentation) {
        synchronized (HOLDER) {
            if (bootClass("java.lang.VirtualThread") == null || bootClass(HOLDER) != null) {
                return;
            }
            try {
                ClassLoader own = new InjectingClassLoader(
                        new URL[0],
                        VirtualThreadHooks.class.getClassLoader(),
                        INSTALLER.substring(0, INSTALLER.lastIndexOf('.') + 1));
                @SuppressWarnings("unchecked")
                Consumer<Instrumentation> installer = (Consumer<Instrumentation>)
                        own.loadClass(INSTALLER).getConstructor().newInstance();
                installer.accept(instrumentation);
            } catch (ClassNotFoundException notInThisJar) {
                return;
            } catch (Throwable e) {
                Notice.once("virtual", "virtual threads are not followed (" + e + "). Their time will be unknown.");
            }
        }
    }

    /** The variable for each carrier's id, or null without hooks. Under OpenTelemetry's agent, first sets them. */
    @SuppressWarnings("unchecked")
    static @Nullable ThreadLocal<Integer> carrierIds() {
        try {
            Class<?> otel = bootClass("io.opentelemetry.javaagent.bootstrap.InstrumentationHolder");
            Object instrumentation =
                    otel == null ? null : otel.getMethod("getInstrumentation").invoke(null);
            if (instrumentation != null) {
                install((Instrumentation) instrumentation);
            }
            Class<?> holder = bootClass(HOLDER);
            return holder == null
                    ? null
                    : (ThreadLocal<Integer>) holder.getField(CARRIER_IDS).get(null);
        } catch (ReflectiveOperationException e) {
            Notice.failed(e);
            return null;
        }
    }

    /** Puts a listener into a field, unless that has one, or there are no hooks. */
    public static void listen(String field, ObjLongConsumer<Thread> listener) {
        replace(field, null, listener);
    }

    public static void stopListening(String field, ObjLongConsumer<Thread> listener) {
        replace(field, listener, null);
    }

    /** Null stands for the listener that does nothing. */
    private static void replace(String field, @Nullable Object expected, @Nullable Object next) {
        synchronized (HOLDER) {
            try {
                Class<?> holder = bootClass(HOLDER);
                if (holder != null) {
                    Object idle = holder.getField(IDLE).get(null);
                    if (holder.getField(field).get(null) == (expected == null ? idle : expected)) {
                        holder.getField(field).set(null, next == null ? idle : next);
                    }
                }
            } catch (ReflectiveOperationException e) {
                Notice.failed(e);
            }
        }
    }

    private static @Nullable Class<?> bootClass(String name) {
        try {
            return Class.forName(name, false, null);
        } catch (ClassNotFoundException e) {
            return null;
        }
    }
}
