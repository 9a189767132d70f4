package org.spanwake.engine.internal.infer.waits;

import static java.util.Objects.requireNonNull;

import java.util.ArrayList;
import java.util.List;
import java.util.function.IntConsumer;
import java.util.function.IntSupplier;
import java.util.function.LongConsumer;
import org.spanwake.engine.internal.graph.CpuWait;
import org.spanwake.engine.internal.graph.Lane;
import org.spanwake.engine.internal.graph.Link;
import org.spanwake.engine.internal.graph.MergedGraph;
import org.spanwake.engine.internal.graph.State;
import org.spanwake.engine.internal.graph.Wait;
import org.spanwake.engine.internal.infer.throttling.ThrottlingClassifier;
import org.spanwake.engine.internal.model.kernel.KernelThread;
import org.spanwake.engine.internal.store.LongColumn;
import org.spanwake.engine.internal.store.Timeline;

/** Turns the kernel's history of each thread of a host into its lane. */
final class LaneBuilder {
    /** A task fills the lanes of as many threads as have this many states between them. */
    private static final int TASK_STATES = 1 << 15;

    private final MergedGraph graph;
    private final HostContext context;
    private final HostThreads threads;
    private final ThrottlingClassifier throttling;
    private final CarrierWaits carriers;
    private final List<Runnable> fillTasks = new ArrayList<>();

    /** Each sleep is offered to these in order, until one links it. */
    private final List<WaitResolver> resolvers;

    /** The link from a thread that does not exist yet to the thread that creates it. */
    private final int creatorLink;

    /** Adds empty lanes for the host's locks, pooled connections and routes. The {@link #tasks} fill them. */
    LaneBuilder(HostContext context, ThrottlingClassifier throttling) {
        this.context = context;
        this.threads = context.threads();
        this.graph = threads.graph;
        this.throttling = throttling;
        ConnectionPoolResolver pools = new ConnectionPoolResolver(context, fillTasks);
        ThreadHandoffs handoffs = new ThreadHandoffs(context, pools);
        resolvers = List.of(
                SystemResolvers::memory,
                SystemResolvers::disk,
                new RuntimeLockResolver(context, fillTasks),
                new DependencyLockResolver(context),
                new MutexResolver(threads, fillTasks),
                SystemResolvers::idleLoop,
                new PacketResolver(context),
                GoPauseResolver::link,
                new JvmPauseResolver(threads),
                new MonitorResolver(threads, fillTasks),
                pools,
                new JvmLockResolver(context, pools, handoffs),
                new StorageResolver(context),
                new WakeupResolver(handoffs),
                SystemResolvers::timer);
        carriers = new CarrierWaits(threads, fillTasks);
        creatorLink = graph.number(new Link(Wait.OTHER, ""));
        handoffs.addRoutes(fillTasks);
    }

    /** The tasks that fill the host's lanes. They may run in parallel, once all hosts have added their lanes. */
    List<Runnable> tasks(LongConsumer threadsDone) {
        List<Runnable> tasks = new ArrayList<>(fillTasks);
        List<KernelThread> all = threads.kernel.threads();
        for (int from = 0, to = 0; from < all.size(); from = to) {
            for (long states = 0; to < all.size() && states < TASK_STATES; to++) {
                states += all.get(to).states().size();
            }
            List<KernelThread> some = all.subList(from, to);
            tasks.add(() -> {
                LongColumn nodes = new LongColumn();
                some.forEach(thread -> build(threads.lane(thread.index()), nodes));
                threadsDone.accept(some.size());
            });
        }
        return tasks;
    }

    private void build(Lane lane, LongColumn nodes) {
        lane.beginIn(nodes);
        KernelThread thread = lane.thread();
        IntSupplier limit = () -> graph.number(throttling.limitOf(thread));
        IntConsumer runnable =
                throttling.splitter(thread, (time, cpu, verdict) -> addRunnable(lane, time, cpu, verdict, limit));
        Timeline states = thread.states();
        for (int entry = 0; entry < states.size(); entry++) {
            long start = states.start(entry);
            int argument = states.first(entry);
            switch (thread.activity(entry)) {
                case RUNNING -> lane.add(start, State.RUNNING, 0, 0);
                case INTERRUPTED -> lane.add(start, State.INTERRUPT, 0, argument);
                case RUNNABLE -> runnable.accept(entry);
                case WOKEN_BY_THREAD, WOKEN_FROM_CPU, WOKEN_BY_TIMER, WOKEN_BY_DISK, WOKEN_BY_PACKET ->
                    resolve(context.sleepAt(lane, entry));
                case UNBORN -> lane.addLink(start, requireNonNull(threads.waker(lane, entry)), creatorLink);
                case CARRYING -> carriers.addMount(lane, entry);
                case AWAITS_CARRIER -> carriers.addWait(lane, entry);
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

    private static void addRunnable(Lane lane, long time, int cpu, CpuWait verdict, IntSupplier limit) {
        if (verdict == CpuWait.PREEMPTED || verdict == CpuWait.PREEMPTED_OR_THROTTLED) {
            lane.add(time, State.PREEMPTED, cpu, verdict.ordinal());
        } else {
            lane.add(time, State.THROTTLED, limit.getAsInt(), verdict.ordinal());
        }
    }
}
