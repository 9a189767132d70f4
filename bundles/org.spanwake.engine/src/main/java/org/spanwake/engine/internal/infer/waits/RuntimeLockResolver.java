package org.spanwake.engine.internal.infer.waits;

import static java.util.Objects.requireNonNullElse;

import com.carrotsearch.hppc.IntLongHashMap;
import com.carrotsearch.hppc.LongHashSet;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.spanwake.engine.internal.graph.Lane;
import org.spanwake.engine.internal.graph.Link;
import org.spanwake.engine.internal.graph.Resource;
import org.spanwake.engine.internal.graph.Wait;
import org.spanwake.engine.internal.infer.Thresholds;
import org.spanwake.engine.internal.model.UnknownReason;
import org.spanwake.engine.internal.model.kernel.Activity;
import org.spanwake.engine.internal.model.kernel.FutexCalls;
import org.spanwake.engine.internal.model.kernel.KernelThread;
import org.spanwake.engine.internal.model.spans.RuntimeLock;
import org.spanwake.engine.internal.store.Timeline;

/**
 * Resolves waits for a lock that its runtime has announced, which is built as CPython's GIL is (Python/ceval_gil.c).
 *
 * <p>That is a flag with a condition variable. A thread that finds the flag set waits on the condition with a timeout,
 * asks the holder to let go, and waits again. Each release signals the condition. So for as long as some thread waits,
 * the kernel sees every release, and whoever releases next is the holder. With no waiter it sees none.
 *
 * <p>The lock's other futexes have no timeouts. They guard the flag, and keep a thread that had to let go asleep until
 * the next one has taken over.
 */
final class RuntimeLockResolver implements WaitResolver {

    /** A lock's lane, which links to each holder in turn, with its links to a proven holder and to a likely one. */
    private record LockLane(Lane lane, Link sure, Link unsure) {}

    private final HostContext context;
    private final HostThreads threads;
    private final FutexClassifier futexes;
    private final FutexCalls calls;
    private final Map<Futex, LockLane> lanes = new IdentityHashMap<>();

    /** Adds an empty lane for each lock, and a task that fills it to {@code fillTasks}. */
    RuntimeLockResolver(HostContext context, List<Runnable> fillTasks) {
        this.context = context;
        threads = context.threads();
        futexes = threads.futexes;
        calls = threads.kernel.futexCalls();
        for (Futex futex : futexes.all()) {
            RuntimeLock lock = futex.runtimeLock();
            if (lock != null && futex.waits().length > 0) {
                Resource resource = new Resource(Resource.Kind.RUNTIME_LOCK, lock.name());
                String process = futexes.thread(futex.waits()[0]).processName();
                LockLane lane = new LockLane(
                        threads.graph.addLane(threads.host, null),
                        new Link(Wait.LOCK, lock.name(), false, resource, process),
                        new Link(Wait.LOCK, lock.name(), true, resource, process));
                lanes.put(futex, lane);
                fillTasks.add(() -> new Holders(futex, lane).fill());
            }
        }
    }

    @Override
    public boolean link(Sleep sleep) {
        LockLane lock = sleep.futexWait() < 0 ? null : lanes.get(futexes.of(sleep.futexWait()));
        if (lock == null) {
            return false;
        } else if (calls.hasTimeout(sleep.futexWait())) {
            sleep.linkTo(lock.lane(), lock.sure());
        } else {
            sleep.linkTo(requireNonNullElse(sleep.waker(), context.placeholders().unknownHolder), lock.unsure());
        }
        return true;
    }

    /** Fills one lock's lane, from one release to the next. */
    private final class Holders {
        private final LockLane lock;
        private final int[] waits;
        private final int[] releases;
        private final int sure;
        private final int unsure;

        /** When each thread's latest wait returned. It did not take the lock before that. */
        private final IntLongHashMap returns = new IntLongHashMap();

        private int nextWait;

        // The latest stretch of time in which some thread was always waiting.
        private long watchedFrom;
        private long watchedUntil = Long.MIN_VALUE;

        Holders(Futex futex, LockLane lock) {
            this.lock = lock;
            waits = IntStream.of(futex.waits()).filter(calls::hasTimeout).toArray();
            LongHashSet condition = LongHashSet.from(
                    IntStream.of(waits).mapToLong(calls::address).distinct().toArray());
            releases = IntStream.of(futex.wakes())
                    .filter(wake -> condition.contains(calls.address(wake)))
                    .toArray();
            sure = threads.graph.number(lock.sure());
            unsure = threads.graph.number(lock.unsure());
        }

        void fill() {
            long from = Long.MIN_VALUE;
            int woken = -1;
            for (int release : releases) {
                long to = calls.time(release);
                long heldFrom = readWaits(to);
                long seenFrom = Math.max(watchedFrom, threads.kernel.losses().lastEndBefore(to));
                link(from, seenFrom > from ? -1 : woken, sure);
                if (watchedUntil >= to && seenFrom < to) {
                    linkHolder(futexes.thread(release), Math.max(from, seenFrom), Math.max(heldFrom, seenFrom), to);
                } else {
                    link(from, -1, sure);
                }
                from = to;
                woken = calls.woken(release);
            }
            link(from, -1, sure);
        }

        /** Notes the waits that began before a release. Returns when the first that slept began, or else {@code to}. */
        private long readWaits(long to) {
            long firstSleep = to;
            for (; nextWait < waits.length && calls.time(waits[nextWait]) < to; nextWait++) {
                int wait = waits[nextWait];
                watchedFrom = calls.time(wait) > watchedUntil ? calls.time(wait) : watchedFrom;
                watchedUntil = Math.max(watchedUntil, waitingUntil(wait));
                returns.put(calls.thread(wait), futexes.returned(wait));
                firstSleep = futexes.sleep(wait) < 0 ? firstSleep : Math.min(firstSleep, calls.time(wait));
            }
            return firstSleep;
        }

        /** After a timeout a thread still counts as waiting, until it has run for too long or sleeps elsewhere. */
        private long waitingUntil(int wait) {
            long time = futexes.returned(wait);
            if (!calls.timedOut(wait)) {
                return time;
            }
            KernelThread thread = futexes.thread(wait);
            Timeline states = thread.states();
            long spin = Thresholds.MAX_SPIN;
            for (int entry = states.entryAt(time); entry < states.last(); time = states.end(entry++)) {
                if (thread.activity(entry) == Activity.RUNNING) {
                    if (states.end(entry) - time >= spin) {
                        return time + spin;
                    }
                    spin -= states.end(entry) - time;
                } else if (!thread.activity(entry).isAwake()) {
                    int next = threads.futexWait(thread, entry);
                    if (next < 0 || futexes.of(next) != futexes.of(wait) || calls.hasTimeout(next)) {
                        break;
                    }
                }
            }
            return time;
        }

        /** Links to the next releaser from when it had the lock. Until then the lock waits for the thread it woke. */
        private void linkHolder(KernelThread releaser, long from, long heldFrom, long to) {
            long returned = returns.getOrDefault(releaser.index(), Long.MIN_VALUE);
            if (returned <= from) {
                // It took the lock unseen. It may sleep with it, but then a waiter proves that the lock is taken.
                link(Math.min(heldFrom, releaser.awakeSince(from, to)), releaser.index(), unsure);
                link(heldFrom, releaser.index(), sure);
            } else if (returned < to) {
                if (heldFrom < returned && !isWaitedFor(releaser)) {
                    link(heldFrom, -1, sure);
                }
                link(returned, releaser.index(), sure);
            }
        }

        private boolean isWaitedFor(KernelThread thread) {
            int node = lock.lane().nodes().last();
            return lock.lane().isLink(node)
                    && lock.lane().target(node) == threads.lane(thread.index()).index();
        }

        private void link(long from, int thread, int link) {
            if (thread < 0) {
                lock.lane().addUnknown(from, UnknownReason.LOCK_HOLDER);
            } else {
                lock.lane().addLink(from, threads.lane(thread), link);
            }
        }
    }
}
