package org.spanwake.engine.internal.infer.waits;

import org.spanwake.engine.internal.graph.Lane;
import org.spanwake.engine.internal.infer.Thresholds;
import org.spanwake.engine.internal.model.kernel.Activity;

/**
 * A cursor that moves back from a thread to its waker, then to that thread's waker, and so on. This ties a thread
 * without spans, such as a selector or its worker, to a request or a packet.
 */
final class WakeChain {
    private final HostThreads threads;
    private final long since;
    private Lane lane;
    private long time;
    private int sleep;
    private int steps;

    /** Starts at a thread and a time. Nothing before {@code since} is looked at. */
    WakeChain(HostThreads threads, Lane lane, long time, long since) {
        this.threads = threads;
        this.since = since;
        moveTo(lane, time);
    }

    private void moveTo(Lane thread, long when) {
        lane = thread;
        time = when;
        sleep = threads.lastIdleSleep(lane, since, time);
    }

    /** Moves to the waker. Returns false, and stays, if no thread woke this one. */
    boolean back() {
        Lane waker = sleep < 0 || steps++ >= Thresholds.MAX_WAKERS ? null : threads.waker(lane, sleep);
        if (waker != null) {
            moveTo(waker, woken());
        }
        return waker != null;
    }

    /** Moves to the first thread of the chain. */
    WakeChain toOrigin() {
        boolean moved = true;
        while (moved) {
            moved = back();
        }
        return this;
    }

    Lane lane() {
        return lane;
    }

    /** When the thread woke the next one of the chain. */
    long time() {
        return time;
    }

    /** When the thread itself was woken; {@code since} if it had not slept. */
    long woken() {
        return sleep < 0 ? since : lane.thread().states().end(sleep);
    }

    boolean wasWokenBy(Activity activity) {
        return sleep >= 0 && lane.thread().activity(sleep) == activity;
    }

    /** The packet that woke the thread, or -1. */
    int packet() {
        return wasWokenBy(Activity.WOKEN_BY_PACKET) ? threads.wakingPacket(lane, sleep) : -1;
    }
}
