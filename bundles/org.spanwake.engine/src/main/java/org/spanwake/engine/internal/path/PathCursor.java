package org.spanwake.engine.internal.path;

import java.util.Iterator;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;
import org.spanwake.engine.internal.graph.InferredPaths;
import org.spanwake.engine.internal.graph.Lane;
import org.spanwake.engine.internal.graph.Link;
import org.spanwake.engine.internal.graph.MergedGraph;
import org.spanwake.engine.internal.graph.Resource;
import org.spanwake.engine.internal.graph.State;
import org.spanwake.engine.internal.graph.Wait;
import org.spanwake.engine.internal.model.UnknownReason;
import org.spanwake.engine.internal.model.kernel.MemoryStall;
import org.spanwake.engine.internal.model.spans.SpanFlag;
import org.spanwake.engine.internal.model.spans.Spans;
import org.spanwake.engine.internal.store.Timeline;

/**
 * Walks a span's critical path forwards, as pieces that tile the span: each lies in one node and has one owner. The
 * walker is also the piece that it stands on. It is reused, and is for one thread at a time.
 *
 * <p>The walk ends because every step either moves time on or enters a lane that is not yet on the stack.
 */
public final class PathCursor {
    /** A lane that is walked until a time in place of a link's target. The rest of the link's node is skipped. */
    record Detour(Lane lane, long until) {}

    /** Is asked about each wait for a lock's holder that only waits for children and locks lead to. */
    @FunctionalInterface
    interface Shortcuts {
        /** Null leaves the walk as it is. */
        @Nullable
        Detour around(Lane lane, int node, long from, int hop);
    }

    private static final Link INFERRED_CHILD = new Link(Wait.CHILD, "");

    private static final int MOST_SLOTS = 4096;

    private final MergedGraph graph;
    private final @Nullable Shortcuts shortcuts;
    private CursorFrame[] stack = {};
    private final CauseChain noChain = new CauseChain();
    private long pushes;

    /** By a lane's slot: how many such lanes are on the stack, and where the walker last was among nodes and owners. */
    private final int[] onStack;

    private final int[] nearNodes;
    private final int[] nearOwners;
    private int depth = -1;
    private int span;
    private long start;
    private long end;
    private long limit;
    private int owner;
    private boolean blockedByRequest;
    private State state = State.UNKNOWN;
    private @Nullable MemoryStall stall;

    /** Whether the walk is that of any waiter for a lock, to whom every owner is another request. */
    private boolean anyWaiter;
    /** Set where the piece is unknown for a reason that no node holds. */
    private @Nullable UnknownReason fault;

    /** What is left of an inferred path, and the span that its current tile goes to. Null on any other path. */
    private @Nullable Iterator<InferredPaths.Tile> tiles;

    private int tileSpan;

    public PathCursor(MergedGraph graph) {
        this(graph, null);
    }

    PathCursor(MergedGraph graph, @Nullable Shortcuts shortcuts) {
        this.graph = graph;
        this.shortcuts = shortcuts;
        this.onStack = new int[Math.min(MOST_SLOTS, 2 * Integer.highestOneBit(graph.laneCount() + 1))];
        this.nearNodes = new int[onStack.length];
        this.nearOwners = new int[onStack.length];
    }

    /** Stands before the first piece of a span. */
    public PathCursor walk(int newSpan) {
        return walk(newSpan, Long.MIN_VALUE, Long.MAX_VALUE);
    }

    /** Stands before the first piece of the part of a span between two times. */
    public PathCursor walk(int newSpan, long from, long to) {
        Spans spans = graph.spans();
        walk(graph.routeOf(newSpan), Math.max(from, spans.start(newSpan)), Math.min(to, spans.end(newSpan)));
        span = newSpan;
        if (depth < 0 && spans.has(span, SpanFlag.INFERRED)) {
            tiles = graph.inferred().of(span, from, to);
            limit = end;
        }
        return this;
    }

    /** Stands before the first piece of a thread's path between two times, for no span. */
    public PathCursor walk(@Nullable Lane lane, long from, long to) {
        while (depth >= 0) {
            pop();
        }
        anyWaiter = false;
        span = Spans.NONE;
        tiles = null;
        end = from;
        limit = to;
        if (lane != null) {
            push(lane, from, to, Lane.NO_WAIT);
        }
        return this;
    }

    /**
     * Stands before the first piece of the path that all waiters for a lock share. The lock, or its holder, is hop 1.
     */
    PathCursor walkBehind(Lane waiter, Lane lock, int link, long from, long to) {
        walk(waiter, from, to);

        anyWaiter = true;
        push(lock, from, to, link);
        return this;
    }

    /** Makes the next piece begin at a later time. */
    void skipTo(long time) {
        end = time;
    }

    /** Moves to the next piece. Returns false after the last. */
    public boolean next() {
        start = end;
        stall = null;
        while (depth > 0 && stack[depth].end <= start) {
            start = Math.max(start, stack[depth].resume);
            pop();
        }
        end = start;
        if (start >= limit && (tiles == null || !enter(tiles))) {
            return false;
        }
        if (depth < 0) {
            fault = tiles == null ? whyNoThread() : UnknownReason.INFERRED;
            owner = tiles == null ? Spans.NONE : tileSpan;
            blockedByRequest = isOtherRequest(owner);
            end = limit;
            return true;
        }
        fault = descend();
        CursorFrame frame = threadFrame();
        Timeline owners = frame.lane.owners();
        if (frame.ownerEntry < 0) {
            frame.ownerEntry = owners.entryAt(start, nearOwners[slot(frame.lane.index())]);
            nearOwners[slot(frame.lane.index())] = frame.ownerEntry;
        }
        while (owners.end(frame.ownerEntry) <= start) {
            frame.ownerEntry++;
        }
        owner = owners.first(frame.ownerEntry);
        blockedByRequest = isOtherRequest(owner) && !(anyWaiter && frame == stack[0]);
        end = Math.min(end, owners.end(frame.ownerEntry));
        Timeline stalls = frame == stack[depth] && !frame.lane.isRoute()
                ? frame.lane.thread().memoryStalls()
                : null;
        if (stalls != null) {
            int entry = stalls.entryAt(start);
            stall = stalls.first(entry) < 0 ? null : MemoryStall.ALL.get(stalls.first(entry));
            end = Math.min(end, stalls.end(entry));
        }
        return true;
    }

    /** Goes on to an inferred path's next tile, along the recorded path of its span if that has one. */
    private boolean enter(Iterator<InferredPaths.Tile> rest) {
        if (!rest.hasNext()) {
            return false;
        }
        InferredPaths.Tile tile = rest.next();
        int walked = span;
        walk(graph.routeOf(tile.span()), tile.start(), tile.end());
        span = walked;
        tiles = rest;
        tileSpan = tile.span();
        return true;
    }

    private UnknownReason whyNoThread() {
        Spans spans = graph.spans();
        if (span != Spans.NONE && spans.has(span, SpanFlag.OUTSIDE_KERNEL_TRACE)) {
            return spans.start(span)
                            < graph.hosts().get(spans.host(span)).kernel().start()
                    ? UnknownReason.BEFORE_TRACE
                    : UnknownReason.AFTER_TRACE;
        }
        return span != Spans.NONE && spans.has(span, SpanFlag.LOST_EVENTS)
                ? UnknownReason.LOST_EVENTS
                : UnknownReason.NO_THREAD;
    }

    private @Nullable UnknownReason descend() {
        while (true) {
            CursorFrame frame = stack[depth];
            Timeline nodes = frame.lane.nodes();
            end = nodes.end(frame.node);
            if (end <= start) {
                end = nodes.end(++frame.node);
            }
            if (end <= start) {
                frame.node = nodes.entryAt(start, frame.node);
                end = nodes.end(frame.node);
            }
            end = Math.min(frame.end, end);
            if (!frame.lane.isLink(frame.node)) {
                state = frame.lane.state(frame.node);
                return null;
            }
            int target = frame.lane.target(frame.node);
            if (onStack[slot(target)] > 0 && isOnStack(target)) {
                return UnknownReason.CIRCULAR;
            }
            int link = frame.lane.link(frame.node);
            Detour detour = shortcuts != null && frame.direct && end == nodes.end(frame.node)
                    ? detour(shortcuts, frame, link)
                    : null;
            if (detour == null) {
                push(graph.lane(target), start, end, link);
            } else {
                push(detour.lane(), start, detour.until(), link);
                stack[depth].resume = end;
                stack[depth].onDetour = true;
            }
        }
    }

    private @Nullable Detour detour(Shortcuts known, CursorFrame frame, int link) {
        Link wait = graph.link(link);
        // A mutex's waiters share its lane, and so form no queue of their own.
        return wait.kind() == Wait.LOCK
                        && !wait.waitsFor().isMutex()
                        && graph.lane(frame.lane.target(frame.node)).isThread()
                        && (frame.chain.directResource.kind() == Resource.Kind.NONE
                                || frame.chain.passesOn(wait.waitsFor()))
                ? known.around(frame.lane, frame.node, start, hops() + 1)
                : null;
    }

    private void push(Lane lane, long from, long to, int link) {
        if (++depth == stack.length) {
            CursorFrame[] frames = stack;
            stack = IntStream.rangeClosed(0, 2 * depth)
                    .mapToObj(i -> i < frames.length ? frames[i] : new CursorFrame(lane))
                    .toArray(CursorFrame[]::new);
        }
        CursorFrame frame = stack[depth];
        frame.lane = lane;
        frame.node = lane.nodes().entryAt(from, nearNodes[slot(lane.index())]);
        nearNodes[slot(lane.index())] = frame.node;
        frame.ownerEntry = -1;
        frame.end = to;
        frame.link = link;
        frame.resume = to;
        frame.serial = ++pushes;
        if (link == Lane.NO_WAIT && depth <= 1) {
            frame.begin();
        } else {
            frame.follow(stack[depth - 1], from, graph.link(link), depth, hops());
        }
        onStack[slot(lane.index())]++;
    }

    private void pop() {
        onStack[slot(stack[depth--].lane.index())]--;
    }

    private int slot(int lane) {
        return lane & onStack.length - 1;
    }

    private boolean isOnStack(int lane) {
        for (int level = anyWaiter ? 1 : 0; level <= depth; level++) {
            if (stack[level].lane.index() == lane) {
                return true;
            }
        }
        return false;
    }

    /** A piece in a lock's lane counts as on the thread that waits for the lock. */
    private CursorFrame threadFrame() {
        int level = depth;
        while (level > 0 && !stack[level].lane.isThread()) {
            level--;
        }
        return stack[level];
    }

    public long start() {
        return start;
    }

    public long end() {
        return end;
    }

    public long duration() {
        return end - start;
    }

    /** False where the span has no known thread. The piece is then in no lane and no node. */
    public boolean hasLane() {
        return depth >= 0;
    }

    /** The lane of the thread that the path is on. */
    public Lane lane() {
        return threadFrame().lane;
    }

    /** The node of {@link #lane()} that the piece lies in. */
    public int node() {
        return threadFrame().node;
    }

    public State state() {
        return fault != null ? State.UNKNOWN : state;
    }

    /** Only for a piece whose state is unknown. */
    public UnknownReason whyUnknown() {
        return fault != null ? fault : stack[depth].lane.whyUnknown(stack[depth].node);
    }

    /** What the piece says is amiss with the recording, or null. */
    public @Nullable SpanFlag flag() {
        return state() == State.UNKNOWN ? SpanFlag.of(whyUnknown()) : null;
    }

    /** The span that the thread works for, or {@link Spans#NONE}. */
    public int owner() {
        return owner;
    }

    public boolean isBlockedByRequest() {
        return blockedByRequest;
    }

    private boolean isOtherRequest(int other) {
        return other != Spans.NONE
                && other != span
                && (anyWaiter || (span != Spans.NONE && !graph.spans().sameTrace(span, other)));
    }

    /** How many links lead from the span's own thread to the piece. */
    public int hops() {
        return Math.max(0, depth - ownDepth());
    }

    /** The number of one of those links in the graph. The hops count from 1. */
    int linkId(int hop) {
        return stack[hop + ownDepth()].link;
    }

    public Link link(int hop) {
        return graph.link(linkId(hop));
    }

    /** The wait that took the path off the span's own thread, or into a child on an inferred path; null if none. */
    public @Nullable Link firstWait() {
        return hops() > 0 ? link(1) : tiles != null && tileSpan != span ? INFERRED_CHILD : null;
    }

    /** The lane that a hop leads to. Hop 0 is the span's own. */
    public Lane laneAt(int hop) {
        return stack[hop + ownDepth()].lane;
    }

    int nodeAt(int hop) {
        return stack[hop + ownDepth()].node;
    }

    /** Until when the path stays behind a hop. */
    long endAt(int hop) {
        return stack[hop + ownDepth()].end;
    }

    /** Differs each time that a hop is taken anew. */
    long serialAt(int hop) {
        return stack[hop + ownDepth()].serial;
    }

    public Cause cause() {
        return delay().cause();
    }

    /** All waits for a CPU are {@link Delay#CPU_WAIT} here: {@link BlameClassifier} tells them apart. */
    public Delay delay() {
        return DelayRules.direct(this);
    }

    /** The span of the other request that has what the path waits for, or {@link Spans#NONE}. */
    public int behind() {
        if (chain().holder == CauseChain.NO_HOLDER) {
            return isBlockedByRequest() && chain().directResource.kind() != Resource.Kind.PAUSE ? owner : Spans.NONE;
        }
        Lane holder = holder();
        if (holder == null || holder == lane()) {
            return holder != null && blockedByRequest ? owner : Spans.NONE;
        }
        int theirs = holder.owners().valueAt(start);
        return isOtherRequest(theirs) ? theirs : Spans.NONE;
    }

    /** The thread or route that has what the path waits for, if that is known. */
    @Nullable
    Lane holder() {
        int level = chain().holder;
        return level != CauseChain.NO_HOLDER && stack[level].lane.isThread() ? stack[level].lane : null;
    }

    CauseChain chain() {
        return depth < 0 ? noChain : stack[depth].chain;
    }

    @Nullable
    MemoryStall stall() {
        return stall;
    }

    public MergedGraph graph() {
        return graph;
    }

    /** Whether the path has passed through a thread that a stop-the-world pause held. */
    public boolean isPaused() {
        return depth >= 0 && stack[depth].paused;
    }

    /** Of the hops up to one, the last that is no wait for a lock; or 0. */
    public int otherHopUpTo(int hop) {
        return stack[hop + ownDepth()].otherHop;
    }

    /** The hop of the first lock's lane that has only waits for children and locks before it, or 0. */
    int sharedHop() {
        return depth < 0 ? 0 : stack[depth].sharedHop;
    }

    /** Whether some link is {@link Link#uncertain}. */
    public boolean isUncertain() {
        return depth >= 0 && stack[depth].uncertain;
    }

    boolean isOnDetour() {
        return depth >= 0 && stack[depth].onDetour;
    }

    boolean isCircular() {
        return fault == UnknownReason.CIRCULAR;
    }

    /** The span whose path this is; {@link Spans#NONE} on a thread's path and on a shared one. */
    public int span() {
        return span;
    }

    /** Whether this is the path that all waiters for a lock share. Hop 0 is then just one of them. */
    public boolean isShared() {
        return anyWaiter;
    }

    /** On a shared path: whether the lock's holder is not known, so that the piece is on each waiter's own thread. */
    public boolean isOnWaiter() {
        return anyWaiter && threadFrame() == stack[0];
    }

    /** The step from a route to a thread that works for its span is no hop. */
    private int ownDepth() {
        return depth > 0 && stack[1].link == Lane.NO_WAIT ? 1 : 0;
    }
}
