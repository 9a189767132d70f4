package org.spanwake.emitter.internal;

import java.util.Map;
import org.jspecify.annotations.Nullable;

/** What the Java agent's hooks call, in a class that is defined beside the application's tracing library. */
public interface Probe {
    /** A tracer has been built, or its builder is about to build it. */
    void install(Object tracerOrBuilder);

    default void started(Object span) {}

    default void finishing(Object span, long micros) {}

    default void logged(Object span, @Nullable String event, @Nullable Map<?, ?> fields) {}

    /** A scope has been opened or closed on this thread. Returns whether a tracer of this probe has a span there. */
    default boolean announceActiveSpan() {
        return false;
    }
}
