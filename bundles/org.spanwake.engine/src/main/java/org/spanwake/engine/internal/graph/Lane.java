package org.spanwake.engine.internal.graph;

import static java.util.Objects.requireNonNull;

import java.io.Serializable;
import org.jspecify.annotations.Nullable;
import org.spanwake.engine.internal.column.Timeline;
import org.spanwake.engine.internal.hosts.Host;
import org.spanwake.engine.internal.kernel.KernelThread;
import org.spanwake.engine.internal.kernel.Unknown;
import org.spanwake.engine.internal.sync.Spans;

/**
 * The nodes of one thread, or of one lock, in order of time. A node is a state, or a link to the lane that is waited
 * for. A lock's lane links to its successive holders, so that all its waiters share them. A span that moves between
 * threads has a lane too, its route, which links to each of them in turn.
 */
public final class Lane implements Serializable {
    private static final long serialVersionUID = 1L;

    /** The number of the {@link Link} from a span's route to a thread that is at work for the span. */
    public static final int NO_WAIT = 0;

    /** The tag after those of the states. */
    private static final int LINK = State.ALL.size();

    private final Timeline nodes = new Timeline(State.UNKNOWN.ordinal(), Unknown.LOCK_HOLDER.ordinal(), 0);
    private final int index;
    private final Host host;
    private final @Nullable KernelThread thread;

    private final @Nullable Timeline routedSpan;

    Lane(int index, Host host, @Nullable KernelThread thread, int routedSpan) {
        this.routedSpan = routedSpan == Spans.NONE ? null : new Timeline(routedSpan, Spans.NONE);
        this.index = index;
        this.host = host;
        this.thread = thread;
    }

    public void add(long time, State state, int argument, int extra) {
        nodes.change(time, state.ordinal(), argument, extra);
    }

    public void addUnknown(long time, Unknown reason) {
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

    /**
     * A link's target lane; an interrupt's name; the CPU that a preempted thread waits for, or -1; a throttled thread's
     * limit; a block request, or -1; a peer's address, as a {@link Link}; an {@link Unknown}.
     */
    public int argument(int node) {
        return nodes.first(node);
    }

    /**
     * A link's {@link Link}; a preempted or throttled thread's {@link CpuLimits.Verdict}; a disk's name, as a
     * {@link Link}; 1 for a packet whose sender is not traced; the name of an interrupt that ended an unknown wait.
     */
    public int extra(int node) {
        return nodes.second(node);
    }
}
