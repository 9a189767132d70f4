package org.spanwake.emitter.internal;

import java.util.function.BooleanSupplier;
import java.util.function.ObjLongConsumer;
import org.jspecify.annotations.Nullable;

/**
 * Emits sync events, to LTTng and to the ring, whichever is being recorded. Ids are lower-case hex, of 16 or 32 digits
 * for a trace and 16 for a span.
 */
public final class Sync {
    public static final int UNSET = 0;
    public static final int OK = 1;
    public static final int ERROR = 2;

    /** The length at which text is truncated, so that an event fits in a ring's record and in LTTng's sub-buffer. */
    public static final int LONGEST_TEXT = 1000;

    /** With the longest operation, and three bytes for each character, a start still fits in a record. */
    private static final int LONGEST_SERVICE = 300;

    private static final String[] METHODS = {"start", "end", "log", "attach", "detach", "mount", "unmount", "ready"};
    private static final String ZEROS = "0000000000000000";
    private static final int SAMPLED = 1;
    private static final int VIRTUAL = 2;
    private static final int HAS_AGE = 1;

    private static final VirtualThreadSwitches SWITCHES = new VirtualThreadSwitches();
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

        try {
            if (ring != null) {
                StackSender.start(ring, Settings.number("spanwake.wait", 0));
            }
            // This comes last, since a carrier that calls the listener waits until this class is ready.
            if (ThreadIds.followsVirtualThreads()) {
                VirtualThreadHooks.listen(VirtualThreadHooks.SWITCHES, SWITCHES);
            }
        } catch (Throwable e) {
            Notice.failed(e);
        }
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
        SWITCHES.reportFailure();
        emit(Ring.START, flags(sampled), trace, span, parent, 0, service, operation);
    }

    /**
     * Emits the end of a span. {@code requestNanos} is its duration if it is a request to this process, and 0
     * otherwise.
     */
    public static void end(String trace, String span, int status, @Nullable String operation, long requestNanos) {
        emit(Ring.END, status, trace, span, "", requestNanos, "", operation);
    }

    public static void log(String trace, String span, String text) {
        emit(Ring.LOG, 0, trace, span, "", 0, "", text);
    }

    /** Emits a line of a span's log that was written {@code ageNanos} ago. */
    public static void log(String trace, String span, String text, long ageNanos) {
        emit(Ring.LOG, HAS_AGE, trace, span, "", ageNanos, "", text);
    }

    /** Emits a mount, an unmount or a ready, with the timeout that has expired or else 0. It takes no lock. */
    static void userThread(int kind, int why, long id, long timeoutNanos) {
        boolean toLttng = SESSION.getAsBoolean();
        if (toLttng) {
            String digits = Long.toHexString(id);
            String message = ZEROS.substring(digits.length()) + digits + (kind == Ring.MOUNT ? "" : " " + why);
            TRACEPOINT.accept(new String[] {message, "", METHODS[kind - Ring.START]}, timeoutNanos);
        }
        if (RING != null && RING.isWanted(toLttng)) {
            RING.write(kind, why, id, timeoutNanos);
        }
    }

    /** Emits that a span is now current on the calling thread, unless it was current already. */
    public static void attach(String trace, String span, boolean sampled) {
        if (!span.equals(ATTACHED.get())) {
            ATTACHED.set(span);
            emit(Ring.ATTACH, flags(sampled), trace, span, "", 0, "", "");
        }
    }

    /** Emits that the calling thread no longer has a current span that emits, unless it had none already. */
    public static void detach() {
        if (ATTACHED.get() != null) {
            ATTACHED.set(null);
            emit(Ring.DETACH, 0, "", "", "", 0, "", "");
        }
    }

    private static void emit(
            int kind,
            int flags,
            String trace,
            String span,
            String parent,
            long nanos,
            String service,
            @Nullable String text) {
        String shortService = truncate(service, LONGEST_SERVICE);
        String shortText = truncate(text, LONGEST_TEXT);
        boolean toLttng = SESSION.getAsBoolean();
        if (toLttng) {
            String message = kind == Ring.DETACH ? "" : message(kind, flags, trace, span, parent, shortText);
            TRACEPOINT.accept(new String[] {message, shortService, METHODS[kind - Ring.START]}, nanos);
        }
        if (RING != null && RING.isWanted(toLttng)) {
            RING.write(kind, flags, trace, span, parent, nanos, shortService, shortText);
        }
    }

    private static String message(int kind, int flags, String trace, String span, String parent, String text) {
        StringBuilder message = new StringBuilder(112).append(ZEROS, 0, 32 - trace.length());
        message.append(trace).append(' ').append(span);
        if (kind == Ring.START) {
            message.append(' ').append(parent);
        }
        if (kind != Ring.LOG) {
            message.append(' ').append(flags);
        }
        if (kind == Ring.START || kind == Ring.LOG || !text.isEmpty()) {
            message.append(' ').append(text);
        }
        return message.toString();
    }

    /** Truncates text, and replaces null, on which the tracepoint's native code would crash. */
    private static String truncate(@Nullable String text, int longest) {
        return text == null ? "" : text.length() <= longest ? text : text.substring(0, longest);
    }

    private static int flags(boolean sampled) {
        return (sampled ? SAMPLED : 0) | (ThreadIds.isUnfollowed() ? VIRTUAL : 0);
    }
}
