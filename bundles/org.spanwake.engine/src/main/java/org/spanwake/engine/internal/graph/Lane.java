package org.spanwake.engine.internal.graph;

import static java.util.Objects.requireNonNull;

import org.jspecify.annotations.Nullable;
import org.spanwake.engine.internal.model.UnknownReason;
import org.spanwake.engine.internal.model.kernel.Host;
import org.spanwake.engine.internal.model.kernel.KernelProcess;
import org.spanwake.engine.internal.model.kernel.KernelThread;
import org.spanwake.engine.internal.model.spans.Spans;
import org.spanwake.engine.internal.store.LongColumn;
import org.spanwake.engine.internal.store.Timeline;

/**
 * The history of one thread or lock in the merged graph, as nodes in order of time.
 *
 * <p>A node is a state, or a link to the lane that is waited for. A lock's lane links to each holder in turn, so all
 * its waiters share it. A span that moves between threads also has a lane, its <i>route</i>, which links to each of
 * those threads in turn.
 */
public final class Lane {
    /** The number of the {@link Link} from a span's route to a thread that is working for the span. */
    public static final int NO_WAIT = 0;

    /** The {@link #role} of a thread that serves many conversations by turns. */
    public static final String EVENT_LOOP = "event loop";

    /** The tag of a link node. The lower tags are the ordinals of {@link State}. */
    private static final int LINK = State.ALL.size();

    /** The nodes of every lane that has yet to be filled. */
    static final Timeline NO_NODES = noNodes(new LongColumn());

    private Timeline nodes;
    private final int index;
    private final Host host;
    private final @Nullable KernelThread thread;

    /** For a route, its {@link #owners}: the routed span at all times. Null for other lanes. */
    private final @Nullable Timeline routeOwners;

    private String role = "";

    Lane(int index, Host host, @Nullable KernelThread thread, @Nullable Timeline routeOwners, Timeline nodes) {
        this.nodes = nodes;
        this.routeOwners = routeOwners;
        this.index = index;
        this.host = host;
        this.thread = thread;
    }

    private static Timeline noNodes(LongColumn words) {
        return new Timeline(words, State.UNKNOWN.ordinal(), UnknownReason.LOCK_HOLDER.ordinal(), 0);
    }

    /**
     * Has an empty lane keep its nodes in a column that it shares, as lanes should of which there may be very many. It
     * must be filled before the next lane is begun there.
     */
    public void beginIn(LongColumn shared) {
        nodes = noNodes(shared);
    }

    private Timeline ownNodes() {
        if (nodes == NO_NODES) {
            beginIn(new LongColumn());
        }
        return nodes;
    }

    /** Adds a node. The accessors below say what the two values of each state mean. */
    public void add(long time, State state, int first, int second) {
        ownNodes().change(time, state.ordinal(), first, second);
    }

    public void addUnknown(long time, UnknownReason reason) {
        add(time, State.UNKNOWN, reason.ordinal(), 0);
    }

    public void addLink(long time, Lane target, int link) {
        ownNodes().change(time, LINK, target.index, link);
    }

    public int index() {
        return index;
    }

    public Host host() {
        return host;
    }

    /** What kind of worker its thread is: {@link #EVENT_LOOP}, or the empty string. */
    public String role() {
        return role;
    }

    public void setRole(String newRole) {
        role = newRole;
    }

    public boolean isRoute() {
        return routeOwners != null;
    }

    int routedSpan() {
        return routeOwners == null ? Spans.NONE : routeOwners.first(0);
    }

    /** Whether the lane has a {@link #thread}. A route has one too: the thread that started its span. */
    public boolean isThread() {
        return thread != null;
    }

    /** Requires {@link #isThread}. */
    public KernelThread thread() {
        return requireNonNull(thread);
    }

    /** Which span the thread works for over time: see {@link Ownership#of}. Requires {@link #isThread}. */
    public Timeline owners() {
        return routeOwners != null ? routeOwners : host.owners().of(thread().index());
    }

    /** The span that the thread works for at a time, or {@link Spans#NONE}. */
    public int ownerAt(long time) {
        return owners().valueAt(time);
    }

    public KernelProcess process() {
        return thread().process();
    }

    /** Gives each node's start and end. The accessors below decode the rest of a node. */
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

    /** The number of the node's {@link Link}. A disk or network wait has one too, which names the disk or peer. */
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
        return CpuWait.ALL.get(nodes.second(node));
    }

    /** For a wait for a disk: the block request that ended it, or -1. */
    public int blockRequest(int node) {
        return nodes.first(node);
    }

    /** For a wait for the network: whether the packet's sender is traced. */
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
