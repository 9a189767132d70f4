package org.spanwake.engine.internal.source;

import org.spanwake.engine.internal.model.kernel.Transition;
import org.spanwake.engine.internal.model.spans.SpanEvent;

/**
 * Receives what one kind of runtime did with its user-level threads, in order of time. Each event gives the time, the
 * process and the kernel's thread that wrote it. An id is the runtime's own, is not 0, and is unique in its process.
 */
public interface UserThreadSink {
    /** The slot of a runtime in which each carrier may always run a thread. */
    int OWN_SLOT = -1;

    /** @param slot what a carrier must have to run a thread, and so what ready threads wait for: in Go, a P */
    void mounted(SpanEvent event, long id, int slot);

    /** The thread left its carrier, or became ready. */
    void changed(SpanEvent event, long id, Transition transition);

    /** Names a thread that has had an event. Threads that do the same work should have the same name. */
    void named(SpanEvent event, long id, String name);

    /** Says on which thread the event's span starts or ends, for sync events that {@link SpanEvent#byMark} sets. */
    void marked(SpanEvent event, long id, boolean end);

    /** A thread kept all others from running, from a time until the event. */
    void paused(SpanEvent event, long id, long from);

    /** A thread's index among those of its host, or -1 if it has none. */
    int index(SpanEvent event, long id);

    /** Events are missing between two times. */
    void lost(long from, long to);
}
