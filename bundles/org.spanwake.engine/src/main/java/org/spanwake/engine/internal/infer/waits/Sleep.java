package org.spanwake.engine.internal.infer.waits;

import org.jspecify.annotations.Nullable;
import org.spanwake.engine.internal.graph.Lane;
import org.spanwake.engine.internal.model.kernel.Activity;
import org.spanwake.engine.internal.model.spans.Spans;

/**
 * A stretch in which a thread was neither on a CPU nor waiting for one.
 *
 * @param entry its place in the thread's states
 * @param owner the span that the thread worked for, or {@link Spans#NONE}
 * @param futexWait the futex call that it lies in, or -1
 * @param waker the thread that ended the wait, which may have taken several sleeps; null if none did
 * @param released when that was
 */
record Sleep(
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
        return lane.host()
                .kernel()
                .callFile(lane.thread(), lane.thread().calls().entryAt(start));
    }
}
