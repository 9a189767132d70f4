package org.spanwake.engine.internal.infer.waits;

import static java.util.Objects.requireNonNullElse;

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
import org.spanwake.engine.internal.graph.Resource;
import org.spanwake.engine.internal.graph.Wait;
import org.spanwake.engine.internal.infer.Thresholds;
import org.spanwake.engine.internal.model.UnknownReason;
import org.spanwake.engine.internal.model.kernel.KernelThread;
import org.spanwake.engine.internal.model.spans.Spans;
import org.spanwake.engine.internal.store.Parallel;
import org.spanwake.engine.internal.store.Sorted;
import org.spanwake.engine.internal.store.Timeline;

/**
 * Resolves waits for a JVM's locks. Each waiter parks on an address of its own, so the holders are found by going back
 * from each releaser to the thread that had released the lock to it. A long chain of holders gets a lane, which its
 * waiters share.
 */
final class JvmLockResolver implements WaitResolver {
    /** From a time on, a waiter depends on the lane of a holder or of a chain; null if the holder is unknown. */
    private record Hold(long from, @Nullable Lane lane, boolean sure) {}

    private final HostThreads threads;
    private final FutexWakeMatcher wakeMatcher;
    private final PlaceholderLanes placeholders;
    private final ConnectionPoolResolver pools;
    private final ThreadHandoffs handoffs;
    private final BitSet lockWaits = new BitSet();

    /** For a wait that a fellow waiter ended, as a future's waiters help to do: the thread that all had waited for. */
    private final IntObjectHashMap<Lane> producers = new IntObjectHashMap<>();

    /** For a lock wait whose releaser works for a span: the wait in which that thread had got the lock, or -1. */
    private final IntIntHashMap earlierWaits = new IntIntHashMap();

    /** For a wait in a long chain: the chain's lane, which links to the wait's releaser. */
    private final IntObjectHashMap<Lane> chainLanes = new IntObjectHashMap<>();

    JvmLockResolver(HostContext context, ConnectionPoolResolver pools, ThreadHandoffs handoffs) {
        this.threads = context.threads();
        this.wakeMatcher = context.wakeMatcher();
        this.placeholders = context.placeholders();
        this.pools = pools;
        this.handoffs = handoffs;
        int[] waits = threads.futexes.all().stream()
                .filter(futex -> !futex.isLock())
                .flatMapToInt(futex -> IntStream.of(futex.waits()))
                .toArray();
        waits = Parallel.filter(waits, wait -> wakeMatcher.releaser(wait) >= 0 && !hasOtherCause(wait));
        WakeOrder order = new WakeOrder(context, waits);
        IntStream.of(waits).forEach(wait -> classify(wait, order));
        ((BitSet) lockWaits.clone()).stream().forEach(wait -> addUnsampledPredecessors(wait, order));
        BitSet followed = new BitSet();
        lockWaits.stream().forEach(wait -> {
            int span = releaserSpan(wait);
            if (span != Spans.NONE) {
                int earlier = longestLockWait(wait, threads.graph.spans().start(span));
                earlierWaits.put(wait, earlier);
                if (earlier >= 0) {
                    followed.set(earlier);
                }
            }
        });
        addChains(followed.stream()
                .filter(wait -> earlierWaits.getOrDefault(wait, -1) >= 0)
                .toArray());
    }

    private Lane releaser(int wait) {
        return wakeMatcher.releaserLane(wait);
    }

    private int waiterSpan(int wait) {
        return wakeMatcher.waiterLane(wait).ownerAt(wakeMatcher.firstTry(wait));
    }

    private int releaserSpan(int wait) {
        return releaser(wait).ownerAt(wakeMatcher.releaseTime(wait));
    }

    private void classify(int wait, WakeOrder order) {
        WakeOrder.Verdict verdict = order.verdict(wait);
        if (wakeMatcher.isMonitor(wait) || verdict == WakeOrder.Verdict.LOCK) {
            lockWaits.set(wait);
        } else if (verdict == WakeOrder.Verdict.HAND_OFF && order.origin(wait) != wait) {
            producers.put(wait, releaser(order.origin(wait)));
        } else if (waiterSpan(wait) != Spans.NONE && threads.isOtherRequest(releaserSpan(wait), waiterSpan(wait))) {
            lockWaits.set(wait);
        }
    }

    /** Marks the waits in which threads with no span had got the lock, so that the path reaches the first holder. */
    private void addUnsampledPredecessors(int wait, WakeOrder order) {
        int earlier = order.predecessor(wait);
        while (earlier >= 0 && !lockWaits.get(earlier) && waiterSpan(earlier) == Spans.NONE) {
            lockWaits.set(earlier);
            earlier = order.predecessor(earlier);
        }
    }

    private boolean hasOtherCause(int wait) {
        Lane waiter = wakeMatcher.waiterLane(wait);
        long start = wakeMatcher.firstTry(wait);
        long released = wakeMatcher.releaseTime(wait);
        if (threads.belongsToRuntime(releaser(wait))
                || pools.isPoolWait(wait)
                || threads.childWorkStart(waiter, start, releaser(wait), released) != HostThreads.NO_CHILD_WORK) {
            return true;
        }
        return !wakeMatcher.isMonitor(wait)
                && (handoffs.hasOwnCall(waiter, waiterSpan(wait), start, released) || isServedWithoutSpan(wait));
    }

    /** Whether a thread with no span ended a request's wait by giving it a result or a connection. */
    private boolean isServedWithoutSpan(int wait) {
        if (waiterSpan(wait) == Spans.NONE || releaserSpan(wait) != Spans.NONE) {
            return false;
        }
        Lane waiter = wakeMatcher.waiterLane(wait);
        long since = arrival(waiter, wakeMatcher.firstTry(wait));
        return threads.isEventLoop(releaser(wait))
                || threads.handedOver(waiter, releaser(wait), since, wakeMatcher.releaseTime(wait))
                || pools.takesReleasersConnection(wait);
    }

    /**
     * Groups waits into chains of holders, and gives each long chain a lane. When a chain forks, the earlier wait
     * extends it.
     */
    private void addChains(int[] waits) {
        IntObjectHashMap<IntArrayList> byLast = new IntObjectHashMap<>();
        List<IntArrayList> all = new ArrayList<>();
        for (int wait : Sorted.by(waits, wakeMatcher::releaseTime)) {
            IntArrayList chain = byLast.remove(earlierWaits.get(wait));
            if (chain == null) {
                chain = new IntArrayList();
                all.add(chain);
            }
            chain.add(wait);
            byLast.put(wait, chain);
        }
        all.stream()
                .filter(chain -> chain.size() >= Thresholds.MIN_SHARED_HOLDERS)
                .forEach(chain -> addChainLane(chain.toArray()));
    }

    private void addChainLane(int[] waits) {
        Lane lane = threads.graph.addLane(threads.host, null);
        int link = threads.graph.number(new Link(Wait.LOCK, "", true, Resource.UNNAMED_LOCK));
        for (int wait : waits) {
            lane.addLink(wakeMatcher.releaseTime(earlierWaits.get(wait)), releaser(wait), link);
            chainLanes.put(wait, lane);
        }
        lane.addUnknown(wakeMatcher.releaseTime(waits[waits.length - 1]), UnknownReason.LOCK_HOLDER);
    }

    @Override
    public boolean link(Sleep sleep) {
        int wait = sleep.futexWait();
        if (wait >= 0 && wakeMatcher.releaser(wait) < 0 && wakeMatcher.backedOff(wait) && wakeMatcher.isMonitor(wait)) {
            addLink(sleep, new Hold(sleep.start(), null, false));
            return true;
        } else if (producers.containsKey(wait)) {
            Lane producer = producers.get(wait);
            sleep.linkTo(producer, new Link(Wait.OTHER, sleep.resource(), Resource.ofThread(producer)));
            return true;
        } else if (wait < 0 || !lockWaits.get(wait)) {
            return false;
        }
        for (Hold hold : holds(wait, sleep.start())) {
            addLink(sleep, hold);
        }
        return true;
    }

    private void addLink(Sleep sleep, Hold hold) {
        Link link = new Link(Wait.LOCK, sleep.resource(), !hold.sure(), Resource.UNNAMED_LOCK);
        sleep.linkFrom(hold.from(), requireNonNullElse(hold.lane(), placeholders.unknownHolder), link);
    }

    /** The holders from {@code start} to a lock wait's release, in order of time. */
    private Deque<Hold> holds(int wait, long start) {
        Deque<Hold> holds = new ArrayDeque<>();
        int waiter = threads.futexes.thread(wait).index();
        int current = wait;
        int earlier = earlier(current, start);
        while (hasEarlierHolder(earlier, start, waiter)) {
            Lane chain = current == wait ? null : chainLanes.get(current);
            if (chain != null && holds.element().lane() == chain) {
                holds.remove();
            }
            Lane holder = chain != null ? chain : releaser(current);
            holds.addFirst(new Hold(wakeMatcher.releaseTime(earlier), holder, current == wait));
            current = earlier;
            earlier = earlier(current, start);
        }
        long arrived = arrival(releaser(current), wakeMatcher.releaseTime(current));
        holds.addFirst(new Hold(arrived, releaser(current), current == wait && arrived <= start));
        if (arrived > start) {
            holds.addFirst(new Hold(start, null, false));
        }
        return holds;
    }

    private int earlier(int wait, long start) {
        int known = earlierWaits.getOrDefault(wait, Integer.MIN_VALUE);
        return known != Integer.MIN_VALUE ? known : longestLockWait(wait, start);
    }

    /** Whether to go back to the previous holder. If this one was waiting before our start, its own lane shows that. */
    private boolean hasEarlierHolder(int earlier, long start, int waiter) {
        return earlier >= 0 && wakeMatcher.firstTry(earlier) > start && wakeMatcher.releaser(earlier) != waiter;
    }

    /** When a thread took up the request that it works for at a time. It held no lock for that request before. */
    private long arrival(Lane lane, long time) {
        Timeline owners = lane.owners();
        int entry = owners.entryAt(time);
        return owners.first(entry) == Spans.NONE ? Long.MIN_VALUE : threads.requestStart(owners, entry);
    }

    /** The longest lock wait of a wait's releaser, between a time and the release; or -1. */
    private int longestLockWait(int wait, long from) {
        KernelThread thread = releaser(wait).thread();
        long to = wakeMatcher.releaseTime(wait);
        int longest = -1;
        Timeline calls = thread.calls();
        for (int entry = calls.entryAt(from); entry < calls.size() && calls.start(entry) < to; entry++) {
            int call = threads.kernel.futexCall(thread, entry);
            if (call >= 0
                    && lockWaits.get(call)
                    && wakeMatcher.releaseTime(call) < to
                    && (longest < 0 || length(call) > length(longest))) {
                longest = call;
            }
        }
        return longest;
    }

    private long length(int wait) {
        return wakeMatcher.releaseTime(wait) - wakeMatcher.firstTry(wait);
    }
}
