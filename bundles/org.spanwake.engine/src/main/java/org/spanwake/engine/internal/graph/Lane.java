package org.spanwake.engine.internal.graph;

import static java.util.Objects.requireNonNull;

import org.jspecify.annotations.Nullable;
import org.spanwake.engine.internal.model.UnknownReason;
import org.spanwake.engine.internal.model.kernel.Host;
import org.spanwake.engine.internal.model.kernel.KernelThread;
import org.spanwake.engine.internal.model.spans.Spans;
import org.spanwake.engine.internal.store.Timeline;

/**
 * The nodes of one thread, or of one lock, in order of time. A node is a state, or a link to the lane that is waited
 * for. A lock's lane links to its successive holders, so that all its waiters share them. A span that moves between
 * threads has a lane too, its route, which links to each of them in turn.
 */
public final class Lane {
    /** The number of the {@link Link} from a span's route to a thread that is at work for the span. */
    public static final int NO_WAIT = 0;

    /** The tag after those of the states. */
    private static final int LINK = State.ALL.size();

    private final Timeline nodes;
    private final int index;
    private final Host host;
    private final @Nullable KernelThread thread;

    private final @Nullable Timeline routedSpan;

    Lane(int index, Host host, @Nullable KernelThread thread, int routedSpan, Timeline nodes) {
        this.nodes = nodes;
        this.routedSpan = routedSpan == Spans.NONE ? null : new Timeline(routedSpan, Spans.NONE);
        this.index = index;
        this.host = host;
        this.thread = thread;
    }

    /** Adds a node. The accessors below say what the two values of each state mean. */
    public void add(long time, State state, int first, int second) {
        nodes.change(time, state.ordinal(), first, second);
    }

    public void addUnknown(long time, UnknownReason reason) {
        add(time, State.UNKNOWN, reason.ordinal(), 0);
    }

    public void addLink(long time, Lane target, int link) {
        nodes.change(time, LINK, target.index, link);
    }

    public int index() {
        return index;
    }

    public Host host() {
        return host;
    }

    public boolean isRoute() {
        return routedSpan != null;
    }

    int routedSpan() {
        return routedSpan == null ? Spans.NONE : routedSpan.first(0);
    }

    /** Also true of a route, which passes for the thread that started its span. */
    public boolean isThread() {
        return thread != null;
    }

    /** Only for the lane of a thread. */
    public KernelThread thread() {
        return requireNonNull(thread);
    }

    /** Only for the lane of a thread: see {@link Ownership#of}. */
    public Timeline owners() {
        return routedSpan != null ? routedSpan : host.owners().of(thread().index());
    }

    /** For the nodes' times. */
    public Timeline nodes() {
        return nodes;
    }

    public boolean isLink(int node) {
        return nodes.tag(node) == LINK;
    }

    public State state(int node) {
        return State.ALL.get(nodes.tag(node));
    }

    /** For a link: the index of the lane that it leads to. */
    public int target(int node) {
        return nodes.first(node);
    }

    /** The number of a {@link Link}: that of a link, or one that names the disk or the peer of such a wait. */
    public int link(int node) {
        return nodes.second(node);
    }

    /** For a preempted thread: the CPU that it waits for, or -1. */
    public int cpu(int node) {
        return nodes.first(node);
    }

    /** For a throttled thread: the number of its {@link CpuLimit}. */
    public int limit(int node) {
        return nodes.first(node);
    }

    /** For a preempted or throttled thread. */
    public CpuWait cpuWait(int node) {
        return CpuWait.values()[nodes.second(node)];
    }

    /** For a wait for a disk: the block request that ended it, or -1. */
    public int blockRequest(int node) {
        return nodes.first(node);
    }

    /** For a wait for the network. */
    public boolean isSenderTraced(int node) {
        return nodes.first(node) != 0;
    }

    public UnknownReason whyUnknown(int node) {
        return UnknownReason.of(nodes.first(node));
    }

    /** For an interrupt, and for an unknown wait that an interrupt ended: that interrupt's name. */
    public String interrupt(int node) {
        return host.kernel().name(nodes.second(node));
    }
}
