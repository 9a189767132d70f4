package org.spanwake.emitter.internal;

import java.util.function.BooleanSupplier;
import java.util.function.ObjLongConsumer;
import org.jspecify.annotations.Nullable;

/**
 * Emits sync events, to LTTng and to the ring, whichever is being recorded. Ids are lower-case hex, of 32 digits for a
 * trace and 16 for a span.
 */
public final class Sync {
    public static final int UNSET = 0;
    public static final int OK = 1;
    public static final int ERROR = 2;

    /** The length at which text is truncated, so that an event fits in a ring's record and in LTTng's sub-buffer. */
    public static final int LONGEST_TEXT = 1000;

    private static final int SAMPLED = 1;
    private static final int VIRTUAL = 2;
    private static final boolean UNSAMPLED_TOO = Boolean.parseBoolean(Settings.get("spanwake.unsampled", ""));

    /** The id of the span in this thread's last attach event, or null after a detach. */
    private static final ThreadLocal<String> ATTACHED = new ThreadLocal<>();

    private static final BooleanSupplier SESSION;
    private static final ObjLongConsumer<String[]> TRACEPOINT;
    private static final @Nullable Ring RING;

    static {
        String transport = Settings.transport();
        Ring ring = null;
        try {
            ring = transport.equals("lttng") ? null : Ring.create();
            if (ring != null && transport.equals("ring")) {
                ring.awaitRecorder(Settings.number("spanwake.wait", 0));
            }
        } catch (Throwable e) {
            Notice.failed(e);
        }
        RING = ring;

        BooleanSupplier session = () -> false;
        ObjLongConsumer<String[]> tracepoint = (fields, number) -> {};
        try {
            if (!transport.equals("ring")) {
                Thread connection = Connection.shared(ring != null);
                @SuppressWarnings("unchecked")
                ObjLongConsumer<String[]> connected = (ObjLongConsumer<String[]>) connection;
                tracepoint = connected;
                session = (BooleanSupplier) connection;
            }
        } catch (Throwable e) {
            Notice.failed(e);
        }
        SESSION = session;
        TRACEPOINT = tracepoint;
    }

    private Sync() {}

    /** Whether anything records sync events. The first call sets the transports up. Emit only while this holds. */
    public static boolean isOn() {
        return SESSION.getAsBoolean() || (RING != null && RING.isWanted(false));
    }

    /** Whether a span emits events: sampled spans do, and with {@code spanwake.unsampled} all do. */
    public static boolean emits(boolean sampled) {
        return sampled || UNSAMPLED_TOO;
    }

    public static void start(
            String trace, String span, String parent, boolean sampled, String service, @Nullable String operation) {
        boolean toLttng = SESSION.getAsBoolean();
        if (toLttng) {
            StringBuilder message = ids(trace, span).append(parent).append(' ').append(flags(sampled));
            emit(
                    "start",
                    truncate(service),
                    message.append(' ').append(truncate(operation)).toString(),
                    0);
        }
        if (RING != null && RING.isWanted(toLttng)) {
            RING.start(trace, span, parent, flags(sampled), truncate(service), truncate(operation));
        }
    }

    /**
     * Emits the end of a span. {@code requestNanos} is its duration if it is a request to this process, and 0
     * otherwise.
     */
    public static void end(String trace, String span, int status, @Nullable String operation, long requestNanos) {
        boolean toLttng = SESSION.getAsBoolean();
        if (toLttng) {
            StringBuilder message = ids(trace, span).append(status);
            if (operation != null && !operation.isEmpty()) {
                message.append(' ').append(truncate(operation));
            }
            emit("end", "", message.toString(), requestNanos);
        }
        if (RING != null && RING.isWanted(toLttng)) {
            RING.end(trace, span, status, truncate(operation), requestNanos);
        }
    }

    public static void log(String trace, String span, String text) {
        boolean toLttng = SESSION.getAsBoolean();
        if (toLttng) {
            emit("log", "", ids(trace, span).append(truncate(text)).toString(), 0);
        }
        if (RING != null && RING.isWanted(toLttng)) {
            RING.log(trace, span, truncate(text));
        }
    }

    /** Emits that a span is now current on the calling thread, unless it was current already. */
    public static void attach(String trace, String span, boolean sampled) {
        if (!span.equals(ATTACHED.get())) {
            ATTACHED.set(span);
            boolean toLttng = SESSION.getAsBoolean();
            if (toLttng) {
                emit("attach", "", ids(trace, span).append(flags(sampled)).toString(), 0);
            }
            if (RING != null && RING.isWanted(toLttng)) {
                RING.attach(trace, span, flags(sampled));
            }
        }
    }

    /** Emits that the calling thread no longer has a current span that emits, unless it had none already. */
    public static void detach() {
        if (ATTACHED.get() != null) {
            ATTACHED.set(null);
            boolean toLttng = SESSION.getAsBoolean();
            if (toLttng) {
                emit("detach", "", "", 0);
            }
            if (RING != null && RING.isWanted(toLttng)) {
                RING.detach();
            }
        }
    }

    private static void emit(String kind, String service, String message, long number) {
        TRACEPOINT.accept(new String[] {message, service, kind}, number);
    }

    private static StringBuilder ids(String trace, String span) {
        return new StringBuilder(112).append(trace).append(' ').append(span).append(' ');
    }

    /** Truncates text, and replaces null, on which the tracepoint's native code would crash. */
    private static String truncate(@Nullable String text) {
        return text == null ? "" : text.length() <= LONGEST_TEXT ? text : text.substring(0, LONGEST_TEXT);
    }

    private static int flags(boolean sampled) {
        return (sampled ? SAMPLED : 0) | (ThreadIds.isVirtual() ? VIRTUAL : 0);
    }
}
