package org.spanwake.engine.internal.infer.waits;

import com.carrotsearch.hppc.IntIntHashMap;
import java.util.BitSet;
import java.util.HashMap;
import java.util.Map;
import java.util.stream.IntStream;
import org.spanwake.engine.internal.graph.Lane;
import org.spanwake.engine.internal.infer.Thresholds;
import org.spanwake.engine.internal.model.spans.Spans;
import org.spanwake.engine.internal.store.Sorted;
import org.spanwake.engine.internal.store.Timeline;

/**
 * Tells a lock from a hand-off, where a thread with no span ends a request's wait. One such wait looks the same either
 * way, but the order in which several waiters are woken differs:
 *
 * <pre>
 * a lock                   H wakes A, A wakes B, B wakes C     each passes it on to one that was already waiting
 * a future or a queue      H wakes A, H wakes B, H wakes C     one thread wakes several
 * </pre>
 *
 * <p>The signs are counted for each pair of an operation and the thread that began the wake-ups. So a request that
 * waits alone is judged by those that waited together.
 */
final class WakeOrder {
    /** What the order of wake-ups shows a wait to be for. */
    enum Verdict {
        LOCK,
        HAND_OFF,
        UNDECIDED
    }

    private record Key(ThreadGroups.Group source, int operation) {}

    private static final class Signs {
        private int waits;
        private int passedOn;
        private int wokenTogether;
    }

    private final HostThreads threads;
    private final FutexWakeMatcher wakeMatcher;
    private final ThreadGroups groups;

    /** For a wait that was passed on to: the wait from which its releaser had been woken. */
    private final IntIntHashMap predecessors = new IntIntHashMap();

    /** For the same waits: the first of their chain of predecessors. */
    private final IntIntHashMap origins = new IntIntHashMap();

    private final BitSet passedOn = new BitSet();
    private final BitSet wokenTogether = new BitSet();
    private final Map<Key, Signs> signs = new HashMap<>();

    /** @param waits the futex waits that a thread ended, and that nothing else explains */
    WakeOrder(HostContext context, int[] waits) {
        threads = context.threads();
        wakeMatcher = context.wakeMatcher();
        groups = new ThreadGroups(threads);
        int[] lastTries = IntStream.of(waits).filter(wakeMatcher::isLastTry).toArray();
        // By thread: its own last wait, and the last wait that it has ended since.
        IntIntHashMap ownWaits = new IntIntHashMap();
        IntIntHashMap endedWaits = new IntIntHashMap();
        for (int wait : Sorted.by(lastTries, wakeMatcher::releaseTime)) {
            int releaser = wakeMatcher.releaser(wait);
            if (mayBeRequest(wait)) {
                relate(wait, ownWaits.getOrDefault(releaser, -1), endedWaits.getOrDefault(releaser, -1));
                endedWaits.put(releaser, wait);
            }
            int waiter = threads.futexes.thread(wait).index();
            ownWaits.put(waiter, wait);
            endedWaits.remove(waiter);
        }
        IntStream.of(lastTries).filter(this::isJudged).forEach(this::count);
    }

    /** Whether a wait is a request's, sampled or not. A thread that takes up a span when woken was only idle. */
    private boolean mayBeRequest(int wait) {
        if (span(wait) != Spans.NONE) {
            return true;
        }
        Lane waiter = wakeMatcher.waiterLane(wait);
        long released = wakeMatcher.releaseTime(wait);
        long nextSpan = waiter.owners().end(waiter.owners().entryAt(released));
        int releaserSpan = wakeMatcher.releaserLane(wait).ownerAt(released);
        boolean getsTask = nextSpan != Long.MAX_VALUE
                && releaserSpan != Spans.NONE
                && !threads.isOtherRequest(waiter.ownerAt(nextSpan), releaserSpan);
        return groups.of(waiter).servesRequests() && !getsTask;
    }

    /** Relates a wait to its releaser's own last wait, and to the last that the releaser ended. Each may be -1. */
    private void relate(int wait, int own, int ended) {
        if (ended >= 0 && wasWaitingAt(wait, ended)) {
            wokenTogether.set(wait);
            wokenTogether.set(ended);
            if (predecessor(ended) >= 0) {
                wokenTogether.set(own);
                follow(wait, own);
            }
        } else if (own >= 0 && wasWaitingAt(wait, own) && !isDispatch(own)) {
            passedOn.set(own);
            follow(wait, own);
        }
    }

    private void follow(int wait, int predecessor) {
        predecessors.put(wait, predecessor);
        origins.put(wait, origin(predecessor));
    }

    /** Whether a wait was under way when a like one ended, and its releaser has kept to one request since. */
    private boolean wasWaitingAt(int wait, int other) {
        long time = wakeMatcher.releaseTime(other);
        Lane waiter = wakeMatcher.waiterLane(wait);
        Lane otherWaiter = wakeMatcher.waiterLane(other);
        boolean alike = groups.of(waiter) == groups.of(otherWaiter)
                || (span(other) != Spans.NONE && threads.isOtherRequest(span(wait), span(other)));
        if (!alike || waiter == otherWaiter || wakeMatcher.firstTry(wait) > time) {
            return false;
        }
        Timeline owners = wakeMatcher.releaserLane(wait).owners();
        int entry = owners.entryAt(wakeMatcher.releaseTime(wait));
        return (owners.first(entry) == Spans.NONE ? owners.start(entry) : threads.requestStart(owners, entry)) <= time;
    }

    /** Whether a wait was an idle thread's, which was given a task. */
    private boolean isDispatch(int wait) {
        return span(wait) == Spans.NONE
                && groups.of(wakeMatcher.waiterLane(wait)).getsTasksFrom(groups.of(wakeMatcher.releaserLane(wait)));
    }

    private int span(int wait) {
        return wakeMatcher.waiterLane(wait).ownerAt(wakeMatcher.firstTry(wait));
    }

    private boolean hasSpanlessReleaser(int wait) {
        return wakeMatcher.releaserLane(wait).ownerAt(wakeMatcher.releaseTime(wait)) == Spans.NONE;
    }

    private boolean isJudged(int wait) {
        return span(wait) != Spans.NONE && (hasSpanlessReleaser(wait) || hasSpanlessReleaser(origin(wait)));
    }

    private Key key(int wait) {
        Lane source = wakeMatcher.releaserLane(origin(wait));
        return new Key(groups.of(source), threads.graph.spans().operationId(span(wait)));
    }

    private void count(int wait) {
        Signs counts = signs.computeIfAbsent(key(wait), unused -> new Signs());
        counts.waits++;
        if (wokenTogether.get(wait)) {
            counts.wokenTogether++;
        } else if (passedOn.get(wait)) {
            counts.passedOn++;
        }
    }

    /** The verdict on one of the waits that were given. It is undecided unless a thread with no span had a part. */
    Verdict verdict(int wait) {
        Signs counts = isJudged(wait) ? signs.get(key(wait)) : null;
        if (counts == null) {
            return Verdict.UNDECIDED;
        } else if (counts.wokenTogether > Thresholds.MAX_WOKEN_TOGETHER * counts.passedOn) {
            return Verdict.HAND_OFF;
        }
        boolean usual = counts.passedOn > 1 && counts.passedOn >= Thresholds.MIN_PASSED_ON * counts.waits;
        return usual || passedOn.get(wait) ? Verdict.LOCK : Verdict.UNDECIDED;
    }

    /** The wait from which a wait's releaser had been woken, if this one was under way by then; or -1. */
    int predecessor(int wait) {
        return predecessors.getOrDefault(wait, -1);
    }

    /** The first wait in a wait's chain of predecessors; the wait itself if it has none. */
    int origin(int wait) {
        return origins.getOrDefault(wait, wait);
    }
}
