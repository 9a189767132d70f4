package org.spanwake.engine.internal.infer.waits;

import org.spanwake.engine.internal.graph.Lane;
import org.spanwake.engine.internal.store.Timeline;

/** Describes the sleeps of a host's threads. */
record SleepFactory(HostThreads threads, FutexWakeMatcher releases) {
    Sleep at(Lane lane, int entry) {
        Timeline states = lane.thread().states();
        long start = states.start(entry);
        long end = states.end(entry);
        int wait = threads.futexWait(lane.thread(), entry);
        int releaser = wait < 0 ? -1 : releases.releaser(wait);
        Lane waker = releaser < 0 ? threads.waker(lane, entry) : threads.lane(releaser);
        return new Sleep(
                lane,
                entry,
                start,
                end,
                lane.owners().valueAt(start),
                wait,
                waker,
                releaser < 0 ? end : releases.time(wait));
    }

    /** What outputs show as a sleep's resource. */
    String resource(Sleep sleep) {
        return sleep.futexWait() >= 0 ? threads.futexes.of(sleep.futexWait()).resource() : sleep.file();
    }
}
