package org.spanwake.engine.internal.infer.waits;

import java.util.Arrays;
import java.util.BitSet;
import java.util.Collections;
import java.util.IdentityHashMap;
import java.util.Set;
import java.util.stream.IntStream;
import org.spanwake.engine.internal.graph.Lane;
import org.spanwake.engine.internal.infer.Thresholds;
import org.spanwake.engine.internal.model.kernel.Activity;
import org.spanwake.engine.internal.model.kernel.FutexCalls;
import org.spanwake.engine.internal.model.kernel.KernelHistory;
import org.spanwake.engine.internal.model.kernel.KernelThread;
import org.spanwake.engine.internal.store.IntColumn;
import org.spanwake.engine.internal.store.LongColumn;
import org.spanwake.engine.internal.store.Sorted;
import org.spanwake.engine.internal.store.Timeline;

/**
 * Finds the wake that really ended each wait on a futex that is not a mutex. A thread often waits several times for one
 * thing: HotSpot parks for a monitor with a timeout and retries, and a parent is woken by each of its children.
 */
final class FutexWakeMatcher {

    private final HostThreads threads;
    private final KernelHistory kernel;
    private final FutexClassifier futexes;
    private final FutexCalls calls;
    private final IntColumn releasers;
    private final LongColumn releaseTimes;
    /** For each wait, when the first try in its run of retries began. */
    private final LongColumn firstTries;

    private final BitSet backedOff = new BitSet();
    private final Set<Futex> monitors = Collections.newSetFromMap(new IdentityHashMap<>());

    FutexWakeMatcher(HostThreads threads) {
        this.threads = threads;
        kernel = threads.kernel;
        futexes = threads.futexes;
        calls = kernel.futexCalls();
        releasers = IntColumn.filled(calls.size(), -1);
        releaseTimes = LongColumn.filled(calls.size(), 0);
        firstTries = LongColumn.filled(calls.size(), 0);
        for (Futex futex : futexes.all()) {
            if (!futex.isLock()) {
                resolve(futex, Sorted.by(futex.waits(), calls::thread));
            }
        }
    }

    private void resolve(Futex futex, int[] waits) {
        for (int wait : waits) {
            findOwnRelease(futex, wait);
            firstTries.set(wait, calls.time(wait));
        }
        int votes = 0;
        for (int first = 0; first < waits.length; ) {
            int last = first;
            while (last + 1 < waits.length && timedOut(waits[last]) && isRetry(waits[last], waits[last + 1])) {
                last++;
            }
            votes += first == last ? 0 : joinRetries(Arrays.copyOfRange(waits, first, last + 1));
            first = last + 1;
        }
        if (votes > 0) {
            monitors.add(futex);
        }
        for (int i = waits.length - 2; i >= 0; i--) {
            if (waitsOnForSlowerChild(waits[i], waits[i + 1])) {
                releasers.set(waits[i], releasers.get(waits[i + 1]));
                releaseTimes.set(waits[i], releaseTimes.get(waits[i + 1]));
            }
        }
    }

    private void findOwnRelease(Futex futex, int wait) {
        KernelThread thread = futexes.thread(wait);
        int sleep = futexes.sleep(wait);
        int waker = sleep < 0 ? -1 : FutexClassifier.waker(kernel, thread, sleep);
        if (waker >= 0) {
            releasers.set(wait, waker);
            releaseTimes.set(wait, thread.states().end(sleep));
            return;
        }
        // The wake may come before the sleep, or after the timeout but before the thread has run.
        int[] wakes = futex.wakes();
        int place = Sorted.floor(wakes.length, i -> calls.time(wakes[i]), futexes.returned(wait));
        long from = sleep < 0 ? calls.time(wait) : thread.states().end(sleep);
        if (place >= 0 && calls.time(wakes[place]) >= from && calls.result(wait) != FutexCalls.NO_RESULT) {
            int woken = calls.woken(wakes[place]);
            if ((woken < 0 || woken == thread.index()) && (calls.result(wait) == 0 || isOnlyWaiter(futex, wait))) {
                releasers.set(wait, calls.thread(wakes[place]));
                releaseTimes.set(wait, calls.time(wakes[place]));
            }
        }
    }

    private boolean isOnlyWaiter(Futex futex, int wait) {
        int[] waits = futex.waits();
        return calls.thread(waits[0]) == calls.thread(wait)
                && calls.thread(waits[waits.length - 1]) == calls.thread(wait);
    }

    private boolean timedOut(int wait) {
        return releasers.get(wait) < 0 && calls.timedOut(wait);
    }

    /**
     * Gives several tries the last one's release. Returns 1 if they show a monitor, -1 if they rule one out, else 0.
     */
    private int joinRetries(int[] tries) {
        int last = tries[tries.length - 1];
        // A monitor's timeout grows each time. A poll's stays the same, and a spinning worker's is random.
        boolean grows = IntStream.range(1, tries.length - 1)
                .allMatch(i -> slept(tries[i])
                        > Math.min(Thresholds.BACK_OFF * slept(tries[i - 1]), Thresholds.MAX_RETRY_TIMEOUT));
        boolean fits = grows && (futexes.sleep(tries[0]) < 0 || slept(tries[0]) >= Thresholds.MIN_RETRY_TIMEOUT);
        boolean backsOff =
                fits && IntStream.of(tries).anyMatch(wait -> slept(wait) > Thresholds.BACK_OFF * slept(tries[0]));
        for (int wait : tries) {
            releasers.set(wait, releasers.get(last));
            releaseTimes.set(wait, releaseTimes.get(last));
            firstTries.set(wait, calls.time(tries[0]));
            backedOff.set(wait, backsOff);
        }
        return !fits ? -1 : backsOff && releasers.get(last) >= 0 ? 1 : 0;
    }

    private long slept(int wait) {
        int sleep = futexes.sleep(wait);
        Timeline states = futexes.thread(wait).states();
        return sleep < 0 ? 0 : states.end(sleep) - states.start(sleep);
    }

    /** Whether the thread did nothing of its own between two waits. */
    boolean isRetry(int earlier, int later) {
        KernelThread thread = futexes.thread(earlier);
        long from = futexes.returned(earlier);
        long to = calls.time(later);
        Timeline owners = threads.host.owners().of(thread.index());
        if (calls.thread(later) != thread.index()
                || owners.entryAt(from) != owners.entryAt(to)
                || kernel.losses().overlaps(from, to)) {
            return false;
        }
        for (int entry = thread.calls().entryAt(from); thread.calls().start(entry) < to; entry++) {
            int call = kernel.futexCall(thread, entry);
            if (!Thresholds.RETRY_CALLS.contains(kernel.callName(thread, entry))
                    || (call >= 0 && calls.woken(call) >= 0)) {
                return false;
            }
        }
        Timeline states = thread.states();
        long running = 0;
        for (int entry = states.entryAt(from); entry < states.size() && states.start(entry) < to; entry++) {
            if (thread.activity(entry) == Activity.RUNNING) {
                running += Math.min(to, states.end(entry)) - Math.max(from, states.start(entry));
            }
        }
        return running <= Thresholds.MAX_SPIN;
    }

    /** Whether the earlier wake only interrupted a wait for the child that ended the later one, which was under way. */
    private boolean waitsOnForSlowerChild(int earlier, int later) {
        if (releasers.get(earlier) < 0 || releasers.get(later) < 0 || calls.thread(earlier) != calls.thread(later)) {
            return false;
        }
        Lane waiter = threads.lane(calls.thread(later));
        Lane releaser = threads.lane(releasers.get(later));
        long childStart = threads.childWorkStart(waiter, calls.time(later), releaser, releaseTimes.get(later));
        return childStart < releaseTimes.get(earlier) && isRetry(earlier, later);
    }

    /** The thread that ended a wait, or -1. */
    int releaser(int wait) {
        return releasers.get(wait);
    }

    /** The lane of the {@link #releaser}, which must be known. */
    Lane releaserLane(int wait) {
        return threads.lane(releaser(wait));
    }

    Lane waiterLane(int wait) {
        return threads.lane(calls.thread(wait));
    }

    /** Whether a wait lasted until its release, and so is not one of the earlier tries that share that release. */
    boolean isLastTry(int wait) {
        return futexes.returned(wait) >= releaseTime(wait);
    }

    long releaseTime(int wait) {
        return releaseTimes.get(wait);
    }

    long firstTry(int wait) {
        return firstTries.get(wait);
    }

    /** Whether a wait's address is one on which a thread was seen to park for a JVM monitor, or its runtime says so. */
    boolean isMonitor(int wait) {
        return calls.isForLock(wait) || monitors.contains(futexes.of(wait));
    }

    /** Whether a wait is one of a run of retries with growing timeouts. */
    boolean backedOff(int wait) {
        return backedOff.get(wait);
    }
}
