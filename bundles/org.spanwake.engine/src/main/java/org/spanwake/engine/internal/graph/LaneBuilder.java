package org.spanwake.engine.internal.graph;

import static java.util.Objects.requireNonNull;

import java.util.ArrayList;
import java.util.List;
import java.util.function.IntConsumer;
import java.util.function.LongConsumer;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import org.spanwake.engine.internal.column.Cores;
import org.spanwake.engine.internal.column.Timeline;
import org.spanwake.engine.internal.hosts.Host;
import org.spanwake.engine.internal.kernel.Activity;
import org.spanwake.engine.internal.kernel.KernelHistory;
import org.spanwake.engine.internal.kernel.KernelThread;
import org.spanwake.engine.internal.kernel.Unknown;
import org.spanwake.engine.internal.limit.CpuLimits;
import org.spanwake.engine.internal.recording.Counters;

/** Turns the kernel's history of each thread of a host into its lane. */
final class LaneBuilder {
    private static final Pattern STORAGE_THREADS =
            Pattern.compile("(jbd2/|kworker/|xfs|btrfs|txg_|z_|md\\d|dmcrypt).*");

    private final MergedGraph graph;
    private final Host host;
    private final KernelHistory kernel;
    private final CpuLimits limits;
    private final Futexes futexes;
    private final LockLanes locks;
    private final Handoffs handoffs;
    private final ParkedWaits parked;
    private final PacketWaits packets;
    private final @Nullable Hops hops;
    private final int otherLink;

    LaneBuilder(MergedGraph graph, Host host, Groundwork groundwork, Counters counters) {
        this.graph = graph;
        this.host = host;
        kernel = host.kernel();
        futexes = groundwork.futexes();
        locks = new LockLanes(graph, host, futexes);
        packets = new PacketWaits(graph, counters);
        hops = host.owners().anyAttaches() ? new Hops(graph, host, packets) : null;
        handoffs = new Handoffs(graph, hops);
        parked = new ParkedWaits(graph, host, futexes, handoffs);
        otherLink = graph.link(Wait.OTHER, "", false);
        limits = groundwork.limits();
    }

    /** Fills the lanes of the host's locks and threads on all cores, and then adds the routes. */
    void build(LongConsumer threadsDone) {
        List<Runnable> tasks = new ArrayList<>(locks.tasks());
        for (KernelThread thread : kernel.threads()) {
            tasks.add(() -> {
                build(graph.lane(host, thread.index()));
                threadsDone.accept(1);
            });
        }
        Cores.run(tasks);
        if (hops != null) {
            hops.addRoutes();
        }
    }

    private void build(Lane lane) {
        KernelThread thread = lane.thread();
        IntConsumer runnable = limits.splitter(thread, (time, cpu, verdict) -> addRunnable(lane, time, cpu, verdict));
        Timeline states = thread.states();
        for (int entry = 0; entry < states.size(); entry++) {
            long start = states.start(entry);
            int argument = states.first(entry);
            switch (thread.activity(entry)) {
                case RUNNING -> lane.add(start, State.RUNNING, 0, 0);
                case INTERRUPTED -> lane.add(start, State.INTERRUPT, argument, 0);
                case RUNNABLE -> runnable.accept(entry);
                case WOKEN_BY_THREAD, WOKEN_FROM_CPU, WOKEN_BY_TIMER -> asleep(lane, entry);
                case WOKEN_BY_DISK -> {
                    String device = argument < 0 ? "" : kernel.blockRequests().device(argument);
                    lane.add(start, State.DISK, argument, graph.link(Wait.IO, device, false));
                }
                case WOKEN_BY_PACKET -> packets.add(lane, lane, entry, start, states.end(entry));
                case UNBORN -> lane.addLink(start, graph.lane(host, argument), otherLink);
                case UNKNOWN -> lane.add(start, State.UNKNOWN, argument, states.second(entry));
            }
        }
    }

    private void addRunnable(Lane lane, long time, int cpu, CpuLimits.Verdict verdict) {
        switch (verdict) {
            case PREEMPTED, PREEMPTED_OR_THROTTLED -> lane.add(time, State.PREEMPTED, cpu, verdict.ordinal());
            case THROTTLED_BY_IDLE_CPU, THROTTLED_BY_TIMER ->
                lane.add(
                        time,
                        State.THROTTLED,
                        graph.limit(requireNonNull(limits.limitOf(lane.thread()))),
                        verdict.ordinal());
        }
    }

    private void asleep(Lane lane, int entry) {
        KernelThread thread = lane.thread();
        long start = thread.states().start(entry);
        long end = thread.states().end(entry);
        int callEntry = thread.calls().entryAt(start);
        int call = kernel.futexCall(thread, callEntry);
        boolean uninterruptible = thread.states().second(entry) != 0;
        if (call >= 0 && kernel.futexCalls().isWait(call) && !uninterruptible) {
            if (futexes.of(call).isLock()) {
                locks.add(lane, start, futexes.of(call));
                return;
            } else if (parked.add(lane, start, end, call)) {
                return;
            }
        }
        int waker = Futexes.waker(kernel, thread, entry);
        if (thread.activity(entry) == Activity.WOKEN_BY_TIMER) {
            lane.add(start, State.TIMER, 0, 0);
        } else if (waker < 0) {
            lane.addUnknown(start, Unknown.DOUBTFUL_WAKER);
        } else {
            Lane target = graph.lane(host, waker);
            String file = kernel.callFile(thread, callEntry);
            if (uninterruptible
                    && (!file.isEmpty()
                            || STORAGE_THREADS.matcher(target.thread().name()).matches())) {
                lane.addLink(start, target, graph.link(Wait.IO, file, false));
            } else {
                handoffs.add(lane, start, end, target, end, file);
            }
        }
    }
}
