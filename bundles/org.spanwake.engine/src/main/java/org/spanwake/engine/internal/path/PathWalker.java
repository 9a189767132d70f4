package org.spanwake.engine.internal.path;

import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import org.jspecify.annotations.Nullable;
import org.spanwake.engine.internal.column.Timeline;
import org.spanwake.engine.internal.graph.Lane;
import org.spanwake.engine.internal.graph.Link;
import org.spanwake.engine.internal.graph.MergedGraph;
import org.spanwake.engine.internal.graph.State;
import org.spanwake.engine.internal.graph.Wait;
import org.spanwake.engine.internal.kernel.Unknown;
import org.spanwake.engine.internal.spanfile.InferredPaths;
import org.spanwake.engine.internal.sync.SpanFlag;
import org.spanwake.engine.internal.sync.Spans;

/**
 * Walks a span's critical path forwards, as pieces that tile the span: each lies in one node and has one owner. The
 * walker is also the piece that it stands on. It is reused, and is for one thread at a time.
 *
 * <p>The walk ends because every step either moves time on or enters a lane that is not yet on the stack.
 */
public final class PathWalker {
    /** One level of the stack: a lane that is followed until {@code end}, entered through a link. */
    private static final class Frame {
        Lane lane;
        int node;
        int ownerEntry;
        long end;
        int link;

        Frame(Lane lane) {
            this.lane = lane;
        }
    }

    private static final Link INFERRED_CHILD = new Link(Wait.CHILD, "", false);

    private static final int MOST_SLOTS = 4096;

    private final MergedGraph graph;
    private final List<Frame> stack = new ArrayList<>();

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
    private State state = State.UNKNOWN;

    /** Whether the walk is that of any waiter for a lock, to whom every owner is another request. */
    private boolean anyWaiter;
    /** Set where the piece is unknown for a reason that no node holds. */
    private @Nullable Unknown fault;

    /** What is left of an inferred path, and the span that its current tile goes to. Null on any other path. */
    private @Nullable Iterator<InferredPaths.Tile> tiles;

    private int tileSpan;

    public PathWalker(MergedGraph graph) {
        this.graph = graph;
        this.onStack = new int[Math.min(MOST_SLOTS, 2 * Integer.highestOneBit(graph.laneCount() + 1))];
        this.nearNodes = new int[onStack.length];
        this.nearOwners = new int[onStack.length];
    }

    /** Stands before the first piece of a span. */
    public PathWalker walk(int newSpan) {
        return walk(newSpan, Long.MIN_VALUE, Long.MAX_VALUE);
    }

    /** Stands before the first piece of the part of a span between two times. */
    public PathWalker walk(int newSpan, long from, long to) {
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
    public PathWalker walk(@Nullable Lane lane, long from, long to) {
        while (depth >= 0) {
            pop();
        }
        anyWaiter = false;
        span = Spans.NONE;
        tiles = null;
        end = from;
        limit = to;
        if (lane != null) {
            push(lane, from, to, -1);
        }
        return this;
    }

    /** Stands before the first piece of the path that all waiters for a lock share. The lock is hop 1. */
    public PathWalker walkBehind(Lane waiter, Lane lock, int link, long from, long to) {
        walk(waiter, from, to);

        anyWaiter = true;
        push(lock, from, to, link);
        return this;
    }

    /** Makes the next piece begin at a later time. */
    public void skipTo(long time) {
        end = time;
    }

    /** Moves to the next piece. Returns false after the last. */
    public boolean next() {
        start = end;
        if (start >= limit && (tiles == null || !enter(tiles))) {
            return false;
        }
        if (depth < 0) {
            fault = tiles == null ? whyNoThread() : Unknown.INFERRED;
            owner = tiles == null ? Spans.NONE : tileSpan;
            end = limit;
            return true;
        }
        while (stack.get(depth).end <= start) {
            pop();
        }
        fault = descend();
        Frame frame = threadFrame();
        Timeline owners = frame.lane.owners();
        if (frame.ownerEntry < 0) {
            frame.ownerEntry = owners.entryAt(start, nearOwners[slot(frame.lane.index())]);
            nearOwners[slot(frame.lane.index())] = frame.ownerEntry;
        }
        while (owners.end(frame.ownerEntry) <= start) {
            frame.ownerEntry++;
        }
        owner = owners.get(frame.ownerEntry, 0);
        end = Math.min(end, owners.end(frame.ownerEntry));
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

    private Unknown whyNoThread() {
        Spans spans = graph.spans();
        if (span != Spans.NONE && spans.has(span, SpanFlag.OUTSIDE_KERNEL_TRACE)) {
            return spans.start(span)
                            < graph.hosts().get(spans.host(span)).kernel().start()
                    ? Unknown.BEFORE_TRACE
                    : Unknown.AFTER_TRACE;
        }
        return span != Spans.NONE && spans.has(span, SpanFlag.LOST_EVENTS) ? Unknown.LOST_EVENTS : Unknown.NO_THREAD;
    }

    private @Nullable Unknown descend() {
        while (true) {
            Frame frame = stack.get(depth);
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
            int target = frame.lane.argument(frame.node);
            if (onStack[slot(target)] > 0 && isOnStack(target)) {
                return Unknown.CIRCULAR;
            }
            push(graph.lane(target), start, end, frame.lane.extra(frame.node));
        }
    }

    private void push(Lane lane, long from, long to, int link) {
        if (++depth == stack.size()) {
            stack.add(new Frame(lane));
        }
        Frame frame = stack.get(depth);
        frame.lane = lane;
        frame.node = lane.nodes().entryAt(from, nearNodes[slot(lane.index())]);
        nearNodes[slot(lane.index())] = frame.node;
        frame.ownerEntry = -1;
        frame.end = to;
        frame.link = link;
        onStack[slot(lane.index())]++;
    }

    private void pop() {
        onStack[slot(stack.get(depth--).lane.index())]--;
    }

    private int slot(int lane) {
        return lane & onStack.length - 1;
    }

    private boolean isOnStack(int lane) {
        for (int level = anyWaiter ? 1 : 0; level <= depth; level++) {
            if (stack.get(level).lane.index() == lane) {
                return true;
            }
        }
        return false;
    }

    /** A piece in a lock's lane counts as on the thread that waits for the lock. */
    private Frame threadFrame() {
        Frame top = stack.get(depth);
        return top.lane.isThread() ? top : stack.get(depth - 1);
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
    public Unknown whyUnknown() {
        return fault != null ? fault : Unknown.of(stack.get(depth).lane.argument(stack.get(depth).node));
    }

    /** The span that the thread works for, or {@link Spans#NONE}. */
    public int owner() {
        return owner;
    }

    public boolean isBlockedByRequest() {
        return owner != Spans.NONE
                && (anyWaiter ? depth > 1 : span != Spans.NONE && !graph.spans().sameTrace(span, owner));
    }

    /** How many links lead from the span's own thread to the piece. */
    public int hops() {
        return Math.max(0, depth - ownDepth());
    }

    /** The number of one of those links in the graph. The hops count from 1. */
    public int linkId(int hop) {
        return stack.get(hop + ownDepth()).link;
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
        return stack.get(hop + ownDepth()).lane;
    }

    public int nodeAt(int hop) {
        return stack.get(hop + ownDepth()).node;
    }

    /** Until when the path stays behind a hop. */
    public long endAt(int hop) {
        return stack.get(hop + ownDepth()).end;
    }

    /** The step from a route to a thread that works for its span is no hop. */
    private int ownDepth() {
        return depth > 0 && stack.get(1).link == Lane.NO_WAIT ? 1 : 0;
    }
}
