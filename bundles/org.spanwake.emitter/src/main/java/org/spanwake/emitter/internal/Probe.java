package org.spanwake.emitter.internal;

import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Connects the Java agent's hooks to one tracing library. The implementation is loaded so that it can see the
 * application's copy of that library.
 */
public interface Probe {
    /** Called when a tracer has been built, or when its builder is about to build it. */
    void install(Object tracerOrBuilder);

    default void started(Object span) {}

    default void finishing(Object span, long micros) {}

    default void logged(Object span, @Nullable String event, @Nullable Map<?, ?> fields) {}

    /**
     * Called when a scope has been opened or closed on this thread. If one of this probe's tracers has an active span
     * that emits, attaches that span and returns true.
     */
    default boolean announceActiveSpan() {
        return false;
    }
}
