package org.spanwake.engine.internal.model.spans;

import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.spanwake.engine.internal.model.UnknownReason;
import org.spanwake.engine.internal.text.Words;

/** Marks a way in which the recording of a span is incomplete. */
public enum SpanFlag {
    /** Its start event is not in the recording. */
    NO_START,
    /** Its end event is not in the recording. */
    NO_END,
    /** It is not known which thread worked for it. */
    NO_THREAD,
    /** Events were lost during it, on its host or on its path. */
    LOST_EVENTS,
    /** It began before the kernel trace did, or ended after it. */
    OUTSIDE_KERNEL_TRACE,
    /** Part of its path is unknown because a kind of event was not recorded. */
    EVENTS_NOT_RECORDED,
    /** Its host has no kernel trace, so its path is inferred from the times of the spans below it. */
    INFERRED;

    /** The flag that a path gets for an unknown interval, or null if the recording is not at fault. */
    public static @Nullable SpanFlag of(UnknownReason reason) {
        return switch (reason) {
            case LOST_EVENTS -> LOST_EVENTS;
            case BEFORE_TRACE, AFTER_TRACE -> OUTSIDE_KERNEL_TRACE;
            case UNSEEN, NO_WAKE_UP, DOUBTFUL_WAKER, UNRECORDED_INTERRUPT -> EVENTS_NOT_RECORDED;
            case NO_THREAD, VIRTUAL_THREAD -> NO_THREAD;
            case INFERRED -> INFERRED;
            default -> null;
        };
    }

    /** This flag's bit in a set of flags, which is stored as one int. */
    public int bit() {
        return 1 << ordinal();
    }

    /** A set of flags as outputs spell it in their column {@code quality}. */
    public static String describe(int flags) {
        return flags == 0
                ? ""
                : Stream.of(values())
                        .filter(flag -> (flags & flag.bit()) != 0)
                        .map(Words::id)
                        .collect(Collectors.joining(" "));
    }
}
