package org.spanwake.engine.internal.infer.waits;

import com.carrotsearch.hppc.IntArrayList;
import com.carrotsearch.hppc.IntIntHashMap;
import com.carrotsearch.hppc.IntObjectHashMap;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.Deque;
import java.util.List;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;
import org.spanwake.engine.internal.graph.Lane;
import org.spanwake.engine.internal.graph.Link;
import org.spanwake.engine.internal.graph.MergedGraph;
import org.spanwake.engine.internal.graph.Resource;
import org.spanwake.engine.internal.graph.Wait;
import org.spanwake.engine.internal.infer.Thresholds;
import org.spanwake.engine.internal.model.UnknownReason;
import org.spanwake.engine.internal.model.kernel.Host;
import org.spanwake.engine.internal.model.kernel.KernelThread;
import org.spanwake.engine.internal.model.spans.Spans;
import org.spanwake.engine.internal.store.Sorted;
import org.spanwake.engine.internal.store.Timeline;

/**
 * The holders of a JVM's locks. Each waiter parks on an address of its own, so they are found by going back from each
 * releaser to the thread that had released it. A long line of holders gets a lane, which its waiters share.
 */
final class JvmLockHolders {

    /** From a time on, a waiter depends on a holder's lane or on a line's; on none where the holder cannot be told. */
    record Hold(long from, @Nullable Lane lane, boolean sure) {}

    private final MergedGraph graph;
    private final Host host;
    private final FutexClassifier futexes;
    private final HostThreads threads;
    private final ChildWorkFinder children;
    private final ConnectionPoolResolver pools;
    private final ThreadHandoffs hops;
    private final FutexWakeMatcher releases;
    private final BitSet lockWaits = new BitSet();

    /** For a lock wait whose releaser works for a span: the wait in which that thread had got the lock, or -1. */
    private final IntIntHashMap earlierWaits = new IntIntHashMap();

    /** For a wait in a long line: the lane that has its releaser's hold. */
    private final IntObjectHashMap<Lane> lines = new IntObjectHashMap<>();

    JvmLockHolders(SleepFactory sleeps, ChildWorkFinder children, ConnectionPoolResolver pools, ThreadHandoffs hops) {
        this.threads = sleeps.threads();
        this.graph = threads.graph;
        this.host = threads.host;
        this.futexes = threads.futexes;
        this.releases = sleeps.releases();
        this.children = children;
        this.pools = pools;
        this.hops = hops;
        futexes.all().stream()
                .filter(futex -> !futex.isLock())
                .flatMapToInt(futex -> IntStream.of(futex.waits()))
                .filter(wait -> releases.releaser(wait) >= 0 && waitsForLock(wait))
                .forEach(lockWaits::set);
        ((BitSet) lockWaits.clone()).stream().forEach(this::addHandedOn);
        BitSet followed = new BitSet();
        lockWaits.stream().forEach(wait -> {
            int span = releaser(wait).owners().valueAt(releases.time(wait));
            if (span != Spans.NONE) {
                int earlier = longestLockWait(wait, graph.spans().start(span));
                earlierWaits.put(wait, earlier);
                if (earlier >= 0) {
                    followed.set(earlier);
                }
            }
        });
        addLines(followed.stream()
                .filter(wait -> earlierWaits.getOrDefault(wait, -1) >= 0)
                .toArray());
    }

    private Lane releaser(int wait) {
        return graph.lane(host, releases.releaser(wait));
    }

    boolean isLockWait(int wait) {
        return lockWaits.get(wait);
    }

    private Lane waiter(int wait) {
        return threads.lane(futexes.thread(wait).index());
    }

    private boolean waitsForLock(int wait) {
        int own = waiter(wait).owners().valueAt(releases.firstTry(wait));
        int theirs = releaser(wait).owners().valueAt(releases.time(wait));
        return (releases.isMonitor(wait) || (own != Spans.NONE && threads.isOtherRequest(theirs, own)))
                && !hasOtherCause(wait);
    }

    private boolean hasOtherCause(int wait) {
        Lane waiter = waiter(wait);
        long start = releases.firstTry(wait);
        return HostThreads.pausesOthers(releaser(wait))
                || pools.isPoolWait(wait)
                || children.start(waiter, start, releaser(wait), releases.time(wait)) != ChildWorkFinder.NONE
                || (!releases.isMonitor(wait)
                        && hops.hasOwnCall(waiter, waiter.owners().valueAt(start), start, releases.time(wait)));
    }

    /**
     * A thread with no span may hold a lock too. The sign is that the request which it woke hands on to another that
     * was waiting as well, and had not given that thread a task.
     */
    private void addHandedOn(int later) {
        Lane holder = releaser(later);
        Timeline calls = holder.thread().calls();
        long released = releases.time(later);
        int entry = calls.entryAt(released);
        int wait = -1;
        for (int least = Math.max(0, entry - Thresholds.EARLIER_CALLS); entry >= least && wait < 0; entry--) {
            int call = host.kernel().futexCall(holder.thread(), entry);
            wait = call >= 0 && releases.releaser(call) >= 0 ? call : -1;
        }
        if (wait < 0 || isLockWait(wait) || releases.time(wait) < releases.firstTry(later)) {
            return;
        }
        long since = arrival(holder, released);
        if (since != Long.MIN_VALUE
                && since <= releases.firstTry(wait)
                && releaser(wait).owners().valueAt(releases.time(wait)) == Spans.NONE
                && !threads.isEventLoop(releaser(wait))
                && !threads.handedOver(holder, releaser(wait), since, releases.time(wait))
                && !hasOtherCause(wait)) {
            lockWaits.set(wait);
        }
    }

    /** Where two waits follow one, the first goes on with its line. */
    private void addLines(int[] waits) {
        IntObjectHashMap<IntArrayList> byLast = new IntObjectHashMap<>();
        List<IntArrayList> all = new ArrayList<>();
        for (int wait : Sorted.by(waits, releases::time)) {
            IntArrayList line = byLast.remove(earlierWaits.get(wait));
            if (line == null) {
                line = new IntArrayList();
                all.add(line);
            }
            line.add(wait);
            byLast.put(wait, line);
        }
        all.stream()
                .filter(line -> line.size() >= Thresholds.LEAST_SHARED_HOLDERS)
                .forEach(line -> addLine(line.toArray()));
    }

    private void addLine(int[] waits) {
        Lane lane = graph.addLane(host, null);
        int link = graph.number(new Link(Wait.LOCK, "", true, Resource.UNNAMED_LOCK));
        for (int wait : waits) {
            lane.addLink(releases.time(earlierWaits.get(wait)), releaser(wait), link);
            lines.put(wait, lane);
        }
        lane.addUnknown(releases.time(waits[waits.length - 1]), UnknownReason.LOCK_HOLDER);
    }

    /** The holders from {@code start} to a lock wait's release, in order of time. */
    Deque<Hold> of(int wait, long start) {
        Deque<Hold> holds = new ArrayDeque<>();
        int waiter = futexes.thread(wait).index();
        int link = wait;
        for (int earlier = earlier(link, start);
                hasEarlierHolder(earlier, start, waiter);
                earlier = earlier(link, start)) {
            Lane line = link == wait ? null : lines.get(link);
            if (line != null && holds.element().lane() == line) {
                holds.remove();
            }
            holds.addFirst(new Hold(releases.time(earlier), line != null ? line : releaser(link), link == wait));
            link = earlier;
        }
        long arrived = arrival(releaser(link), releases.time(link));
        holds.addFirst(new Hold(arrived, releaser(link), link == wait && arrived <= start));
        if (arrived > start) {
            holds.addFirst(new Hold(start, null, false));
        }
        return holds;
    }

    private int earlier(int wait, long start) {
        int known = earlierWaits.getOrDefault(wait, Integer.MIN_VALUE);
        return known != Integer.MIN_VALUE ? known : longestLockWait(wait, start);
    }

    /** A holder that had been waiting since before our start is simply followed into that wait. */
    private boolean hasEarlierHolder(int earlier, long start, int waiter) {
        return earlier >= 0 && releases.firstTry(earlier) > start && releases.releaser(earlier) != waiter;
    }

    /** When a thread took up the request that it works for at a time. It held no lock for that request before. */
    private long arrival(Lane lane, long time) {
        Timeline owners = lane.owners();
        int entry = owners.entryAt(time);
        return owners.first(entry) == Spans.NONE ? Long.MIN_VALUE : threads.takenUp(owners, entry);
    }

    /** Of a wait's releaser, between a time and the release; or -1. */
    private int longestLockWait(int wait, long from) {
        KernelThread thread = releaser(wait).thread();
        long to = releases.time(wait);
        int longest = -1;
        Timeline calls = thread.calls();
        for (int entry = calls.entryAt(from); entry < calls.size() && calls.start(entry) < to; entry++) {
            int call = host.kernel().futexCall(thread, entry);
            if (call >= 0
                    && isLockWait(call)
                    && releases.time(call) < to
                    && (longest < 0 || length(call) > length(longest))) {
                longest = call;
            }
        }
        return longest;
    }

    private long length(int wait) {
        return releases.time(wait) - releases.firstTry(wait);
    }
}
