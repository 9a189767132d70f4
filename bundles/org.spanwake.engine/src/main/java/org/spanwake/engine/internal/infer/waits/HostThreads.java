package org.spanwake.engine.internal.infer.waits;

import java.util.BitSet;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicReferenceArray;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;
import org.spanwake.engine.internal.graph.Lane;
import org.spanwake.engine.internal.graph.MergedGraph;
import org.spanwake.engine.internal.infer.Thresholds;
import org.spanwake.engine.internal.infer.network.WakingPacket;
import org.spanwake.engine.internal.model.kernel.Activity;
import org.spanwake.engine.internal.model.kernel.Host;
import org.spanwake.engine.internal.model.kernel.KernelHistory;
import org.spanwake.engine.internal.model.kernel.KernelProcess;
import org.spanwake.engine.internal.model.kernel.KernelThread;
import org.spanwake.engine.internal.model.spans.SpanTree;
import org.spanwake.engine.internal.model.spans.Spans;
import org.spanwake.engine.internal.store.IntColumn;
import org.spanwake.engine.internal.store.Sorted;
import org.spanwake.engine.internal.store.Timeline;

/** Answers the resolvers' questions about one host's threads: why they slept, who woke them, and for which span. */
final class HostThreads {
    static final long NO_CHILD_WORK = Long.MAX_VALUE;

    final MergedGraph graph;
    final Host host;
    final KernelHistory kernel;
    final FutexClassifier futexes;
    private final BitSet eventLoops;
    private final BitSet pausingThreads;
    private final BitSet runtimeThreads;
    final Set<KernelProcess> processesWithSpans;
    private final AtomicReferenceArray<@Nullable IntColumn> idleSleeps;
    private final Map<String, Boolean> idleCalls = new ConcurrentHashMap<>();

    HostThreads(MergedGraph graph, Host host, FutexClassifier futexes, BitSet eventLoops) {
        this.graph = graph;
        this.host = host;
        this.kernel = host.kernel();
        this.futexes = futexes;
        this.eventLoops = eventLoops;
        eventLoops.or(host.owners().timerThreads);
        eventLoops.stream().forEach(thread -> lane(thread).setRole(Lane.EVENT_LOOP));
        futexes.assign(host.owners().runtimeLocks);
        pausingThreads = named(kernel, Thresholds.PAUSING_THREADS);
        runtimeThreads = named(kernel, Thresholds.JVM_THREADS);
        runtimeThreads.or(pausingThreads);
        idleSleeps = new AtomicReferenceArray<>(kernel.threads().size());
        processesWithSpans = kernel.threads().stream()
                .filter(thread -> host.owners().of(thread.index()).size() > 1)
                .map(KernelThread::process)
                .collect(Collectors.toSet());
    }

    private static BitSet named(KernelHistory kernel, Pattern names) {
        BitSet threads = new BitSet();
        kernel.threads()
                .forEach(thread ->
                        threads.set(thread.index(), names.matcher(thread.name()).matches()));
        return threads;
    }

    /** Whether any thread of a thread's process has spans. */
    boolean hasSpans(Lane thread) {
        return processesWithSpans.contains(thread.process());
    }

    Lane lane(int thread) {
        return graph.lane(host, thread);
    }

    /** Whether a thread is a JVM's own, and wakes the others after a safepoint or a stall. */
    boolean pausesOthers(Lane thread) {
        return pausingThreads.get(thread.thread().index());
    }

    /** Whether a thread is a runtime's own, which neither holds the application's locks nor hands out its work. */
    boolean belongsToRuntime(@Nullable Lane thread) {
        return thread != null && runtimeThreads.get(thread.thread().index());
    }

    boolean isEventLoop(Lane thread) {
        return eventLoops.get(thread.thread().index());
    }

    /** The thread that ended an entry of a thread's states, or that created the thread; null if none is known. */
    @Nullable
    Lane waker(Lane sleeper, int entry) {
        int waker = FutexClassifier.waker(kernel, sleeper.thread(), entry);
        return waker < 0 ? null : lane(waker);
    }

    /** The futex wait that an entry of a thread's states lies in, or -1. */
    int futexWait(KernelThread thread, int entry) {
        int call = kernel.futexCall(thread, callAt(thread, entry));
        return call >= 0 && kernel.futexCalls().isWait(call) && !isUninterruptible(thread, entry) ? call : -1;
    }

    /** The entry of a thread's system calls in which an entry of its states begins. */
    private static int callAt(KernelThread thread, int entry) {
        return thread.calls().entryAt(thread.states().start(entry));
    }

    static boolean isUninterruptible(KernelThread thread, int entry) {
        Activity activity = thread.activity(entry);
        return (activity == Activity.WOKEN_BY_THREAD || activity == Activity.WOKEN_FROM_CPU)
                && thread.states().second(entry) != 0;
    }

    /** Whether a sleep is of a kind in which a thread waits for work or for a result, and not for a mutex or a disk. */
    boolean mayBeIdle(Lane lane, int entry) {
        KernelThread thread = lane.thread();
        Activity activity = thread.activity(entry);
        if (activity.isAwake() || activity == Activity.WOKEN_BY_DISK || isUninterruptible(thread, entry)) {
            return false;
        }
        if (activity == Activity.WOKEN_BY_PACKET) {
            return true;
        } else if (belongsToRuntime(waker(lane, entry))) {
            return false;
        }
        int wait = futexWait(thread, entry);
        if (wait >= 0) {
            return !isEventLoop(lane) && !futexes.of(wait).isLock();
        }
        String call = kernel.callName(thread, callAt(thread, entry));
        return idleCalls.computeIfAbsent(
                call, name -> Thresholds.IDLE_CALLS.matcher(name).matches());
    }

    /** The last entry of a thread's states, ending between two times, in which it waited for work; or -1. */
    int lastIdleSleep(Lane lane, long after, long by) {
        IntColumn sleeps = idleSleeps(lane);
        Timeline states = lane.thread().states();
        int place = Sorted.floor(sleeps.size(), i -> states.end(sleeps.get(i)), by);
        return place >= 0 && states.end(sleeps.get(place)) > after ? sleeps.get(place) : -1;
    }

    /** As {@link #lastIdleSleep}, but the first. */
    int firstIdleSleep(Lane lane, long after, long by) {
        IntColumn sleeps = idleSleeps(lane);
        Timeline states = lane.thread().states();
        int place = Sorted.floor(sleeps.size(), i -> states.end(sleeps.get(i)), after) + 1;
        return place < sleeps.size() && states.end(sleeps.get(place)) <= by ? sleeps.get(place) : -1;
    }

    /**
     * The sleep from which a one-task-at-a-time thread was woken for a task that was ready from {@code after}; -1 if it
     * did not sleep for it. Later sleeps, and a sleep for a timer or a response, are part of the task.
     */
    int firstDispatch(Lane lane, long after, long by) {
        int sleep = firstIdleSleep(lane, after, by);
        return sleep >= 0 && (lane.thread().states().start(sleep) <= after || waker(lane, sleep) != null) ? sleep : -1;
    }

    /** Whether one thread woke another from one of its first few idle sleeps between two times. */
    boolean handedOver(Lane source, Lane target, long after, long by) {
        int sleep = firstIdleSleep(target, after, by);
        for (int tries = 0; sleep >= 0 && tries < Thresholds.MAX_SLEEPS; tries++) {
            if (waker(target, sleep) == source) {
                return true;
            }
            sleep = firstIdleSleep(target, target.thread().states().end(sleep), by);
        }
        return false;
    }

    /** Whether two threads are known to be in different processes. */
    static boolean isOtherProcess(Lane one, Lane other) {
        return one.thread().isProcessNamed() && other.thread().isProcessNamed() && one.process() != other.process();
    }

    /** Whether a thread's spans are known from attach events. */
    boolean attaches(Lane lane) {
        return host.owners().attaches(lane.thread().index());
    }

    static boolean isKernelThread(Lane lane) {
        return Thresholds.KERNEL_THREADS.matcher(lane.thread().name()).matches();
    }

    private IntColumn idleSleeps(Lane lane) {
        IntColumn sleeps = idleSleeps.get(lane.thread().index());
        if (sleeps == null) {
            sleeps = new IntColumn();
            Timeline states = lane.thread().states();
            for (int entry = 0; entry < states.size(); entry++) {
                if (!lane.thread().activity(entry).isAwake()
                        && lane.ownerAt(states.start(entry)) == Spans.NONE
                        && mayBeIdle(lane, entry)) {
                    sleeps.add(entry);
                }
            }
            idleSleeps.set(lane.thread().index(), sleeps);
        }
        return sleeps;
    }

    /** When a thread last worked for a request other than a span's, between two times; or {@link Long#MIN_VALUE}. */
    long lastOtherRequest(Lane thread, int span, long from, long to) {
        Timeline owners = thread.owners();
        for (int entry = owners.entryAt(to - 1); entry >= 0 && owners.end(entry) > from; entry--) {
            if (isOtherRequest(owners.first(entry), span)) {
                return Math.min(to, owners.end(entry));
            }
        }
        return Long.MIN_VALUE;
    }

    boolean hasOtherRequest(Lane thread, int span, long from, long to) {
        return from < to && lastOtherRequest(thread, span, from, to) != Long.MIN_VALUE;
    }

    /** Whether {@code owner} is a span, and is not in the trace of {@code span}. */
    boolean isOtherRequest(int owner, int span) {
        return owner != Spans.NONE && (span == Spans.NONE || !graph.spans().sameTrace(owner, span));
    }

    /** When a thread began its unbroken work for the request that owns an entry of its owners. */
    long requestStart(Timeline owners, int entry) {
        int first = entry;
        while (owners.first(first - 1) != Spans.NONE
                && graph.spans().sameTrace(owners.first(entry), owners.first(first - 1))) {
            first--;
        }
        return owners.start(first);
    }

    /**
     * Tells whether a waker had been doing work that the waiter's own request handed to it. Returns when it began the
     * last such work before the release, or {@link #NO_CHILD_WORK}.
     */
    long childWorkStart(Lane waiter, long slept, Lane waker, long released) {
        Spans spans = graph.spans();
        int span = waiter.ownerAt(slept);
        if (span == Spans.NONE) {
            return NO_CHILD_WORK;
        }
        Timeline owners = waker.owners();
        int entry = owners.entryAt(released);
        if (owners.first(entry) == Spans.NONE && entry > 0) {
            entry--;
        }
        int last = owners.first(entry);
        if (last == Spans.NONE || !spans.sameTrace(span, last)) {
            return NO_CHILD_WORK;
        }
        if (attaches(waker)) {
            return requestStart(owners, entry);
        }
        while (isHandedOut(owners.second(entry), span)) {
            entry = owners.entryAt(spans.start(owners.first(entry)) - 1);
        }
        return isHandedOut(owners.first(entry), span) ? spans.start(owners.first(entry)) : NO_CHILD_WORK;
    }

    /** Whether a child was handed out by a span or by one of its ancestors on the same thread. */
    private boolean isHandedOut(int child, int span) {
        if (child == Spans.NONE) {
            return false;
        }
        SpanTree tree = graph.tree();
        int top = span;
        while (tree.parent(top) != Spans.NONE && graph.laneOf(tree.parent(top)) == graph.laneOf(span)) {
            top = tree.parent(top);
        }
        return graph.spans().start(child) >= graph.spans().start(top) && tree.isBelow(child, top);
    }

    /** The packet that ended an entry of a thread's states, or -1. */
    int wakingPacket(Lane lane, int entry) {
        return WakingPacket.of(kernel, lane.thread(), entry);
    }
}
