package org.spanwake.engine.internal.infer.waits;

import org.spanwake.engine.internal.graph.Lane;
import org.spanwake.engine.internal.store.Timeline;

/** The indexes and shared lanes that the resolvers of one host work with. */
record HostContext(
        HostThreads threads,
        ExchangeIndex exchangeIndex,
        FutexWakeMatcher wakeMatcher,
        AttachIntervals attachIntervals,
        PlaceholderLanes placeholders) {
    /** Describes an entry of a thread's states in which it slept. */
    Sleep sleepAt(Lane lane, int entry) {
        Timeline states = lane.thread().states();
        long start = states.start(entry);
        long end = states.end(entry);
        int wait = threads.futexWait(lane.thread(), entry);
        int releaser = wait < 0 ? -1 : wakeMatcher.releaser(wait);
        Lane waker = releaser < 0 ? threads.waker(lane, entry) : threads.lane(releaser);
        long released = releaser < 0 ? end : wakeMatcher.releaseTime(wait);
        return new Sleep(threads, lane, entry, start, end, lane.ownerAt(start), wait, waker, released);
    }
}
