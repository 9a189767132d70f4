package org.spanwake.engine.internal.infer.waits;

import org.jspecify.annotations.Nullable;
import org.spanwake.engine.internal.graph.Lane;
import org.spanwake.engine.internal.graph.Link;
import org.spanwake.engine.internal.model.kernel.Activity;
import org.spanwake.engine.internal.model.spans.Spans;

/**
 * An interval in which a thread was neither on a CPU nor waiting for one, as it is offered to the resolvers.
 *
 * @param entry its index in the thread's states
 * @param owner the span that the thread worked for, or {@link Spans#NONE}
 * @param futexWait the futex call that it lies in, or -1
 * @param waker the thread that ended the wait, which may have taken several sleeps; null if none did
 * @param released when the waker ended the wait
 */
record Sleep(
        HostThreads threads,
        Lane lane,
        int entry,
        long start,
        long end,
        int owner,
        int futexWait,
        @Nullable Lane waker,
        long released) {
    Activity activity() {
        return lane.thread().activity(entry);
    }

    boolean isOwned() {
        return owner != Spans.NONE;
    }

    /** The file of the system call that it lies in, or the empty string. */
    String file() {
        return threads.kernel.callFile(lane.thread(), lane.thread().calls().entryAt(start));
    }

    /** What outputs show as its resource: the futex or the file. */
    String resource() {
        return futexWait >= 0 ? threads.futexes.of(futexWait).resource() : file();
    }

    /** Links the sleeper's lane to another, from the start of the sleep. */
    void linkTo(Lane target, Link link) {
        linkFrom(start, target, link);
    }

    /** Links the part of the sleep that lies after a time, if there is any. */
    void linkFrom(long time, Lane target, Link link) {
        if (time < end) {
            lane.addLink(Math.max(start, time), target, threads.graph.number(link));
        }
    }
}
