package org.spanwake.engine.internal.infer.waits;

import static java.util.Objects.requireNonNull;

import java.util.ArrayList;
import java.util.List;
import java.util.function.IntConsumer;
import java.util.function.LongConsumer;
import java.util.stream.Stream;
import org.spanwake.engine.internal.graph.CpuWait;
import org.spanwake.engine.internal.graph.Lane;
import org.spanwake.engine.internal.graph.Link;
import org.spanwake.engine.internal.graph.MergedGraph;
import org.spanwake.engine.internal.graph.State;
import org.spanwake.engine.internal.graph.Wait;
import org.spanwake.engine.internal.infer.throttling.ThrottlingClassifier;
import org.spanwake.engine.internal.model.kernel.KernelThread;
import org.spanwake.engine.internal.store.Timeline;

/** Turns the kernel's history of each thread of a host into its lane. */
final class LaneBuilder {
    private final MergedGraph graph;
    private final HostThreads threads;
    private final ThrottlingClassifier limits;
    private final SleepFactory sleeps;
    private final List<Runnable> otherLanes = new ArrayList<>();

    /** The first that knows a sleep links it. */
    private final List<WaitResolver> resolvers;

    private final int created;

    /** Adds the host's other lanes to the graph, still empty. */
    LaneBuilder(HostThreads threads, ThrottlingClassifier limits, ExchangeIndex calls) {
        this.graph = threads.graph;
        this.threads = threads;
        this.limits = limits;
        PlaceholderLanes fixed = new PlaceholderLanes(graph, threads.host);
        ChildWorkFinder children = new ChildWorkFinder(threads);
        FutexWakeMatcher releases = new FutexWakeMatcher(threads, children);
        sleeps = new SleepFactory(threads, releases);
        AttachIntervals stints = new AttachIntervals(graph, threads.host);
        ConnectionPoolResolver pools = new ConnectionPoolResolver(threads, calls, releases, stints, fixed);
        ThreadHandoffs hops = new ThreadHandoffs(threads, calls, stints, pools, fixed);
        MutexResolver mutexes = new MutexResolver(graph, threads.host, threads.futexes);
        SystemResolvers system = new SystemResolvers(sleeps);
        resolvers = List.of(
                system::memory,
                system::disk,
                new DependencyLockResolver(threads, calls, sleeps, fixed),
                mutexes,
                system::idleLoop,
                new PacketResolver(threads, calls, fixed),
                system::pause,
                pools,
                new JvmLockResolver(sleeps, new JvmLockHolders(sleeps, children, pools, hops), fixed),
                system::storage,
                new WakeupResolver(sleeps, children, hops, fixed),
                system::timer);
        created = graph.number(new Link(Wait.OTHER, ""));
        Stream.of(mutexes.tasks(), pools.tasks(), hops.addRoutes()).forEach(otherLanes::addAll);
    }

    /** Each fills some lanes. They may run side by side, once all hosts have added their lanes. */
    List<Runnable> tasks(LongConsumer threadsDone) {
        List<Runnable> tasks = new ArrayList<>(otherLanes);
        for (KernelThread thread : threads.kernel.threads()) {
            tasks.add(() -> {
                build(threads.lane(thread.index()));
                threadsDone.accept(1);
            });
        }
        return tasks;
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
                case INTERRUPTED -> lane.add(start, State.INTERRUPT, 0, argument);
                case RUNNABLE -> runnable.accept(entry);
                case WOKEN_BY_THREAD, WOKEN_FROM_CPU, WOKEN_BY_TIMER, WOKEN_BY_DISK, WOKEN_BY_PACKET ->
                    resolve(sleeps.at(lane, entry));
                case UNBORN -> lane.addLink(start, threads.lane(argument), created);
                case UNKNOWN -> lane.add(start, State.UNKNOWN, argument, states.second(entry));
            }
        }
    }

    private void resolve(Sleep sleep) {
        int next = 0;
        while (!resolvers.get(next).link(sleep)) {
            next++;
        }
    }

    private void addRunnable(Lane lane, long time, int cpu, CpuWait verdict) {
        switch (verdict) {
            case PREEMPTED, PREEMPTED_OR_THROTTLED -> lane.add(time, State.PREEMPTED, cpu, verdict.ordinal());
            case THROTTLED_BY_IDLE_CPU, THROTTLED_BY_TIMER ->
                lane.add(
                        time,
                        State.THROTTLED,
                        graph.number(requireNonNull(limits.limitOf(lane.thread()))),
                        verdict.ordinal());
        }
    }
}
