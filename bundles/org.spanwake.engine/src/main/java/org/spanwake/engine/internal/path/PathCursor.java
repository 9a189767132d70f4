package org.spanwake.engine.internal.path;

import java.util.Iterator;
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
import org.spanwake.engine.internal.path.LaneStack.Frame;
import org.spanwake.engine.internal.store.Timeline;

/**
 * A cursor over a span's critical path: getters describe the current piece until {@link #next}. The pieces cover the
 * span without gaps, and each lies in one node and has one owner. A cursor can be reused, and is not thread-safe.
 *
 * <p>Where a node is a link, the cursor pushes the lane that is waited for on a stack. Each link that it follows is a
 * <em>hop</em>. A walk always ends, because every step moves time on or enters a lane that is not on the stack.
 */
public final class PathCursor {
    /**
     * Tells the cursor to walk a lane until a time instead of a link's target.
     *
     * @param skipsRest whether the rest of the link is then left out
     * @param uncertain whether a link that the detour passes over is
     */
    record Detour(Lane lane, long until, boolean skipsRest, boolean uncertain) {}

    /** Lets the cursor skip a lock's queue. It is asked where {@link Sharing#inLockQueue} holds. */
    @FunctionalInterface
    interface Shortcuts {
        /** The detour to take at a link node, which is walked between two times; or null to follow the link. */
        @Nullable
        Detour around(Lane lane, int node, long from, long to, PathCursor cursor);
    }

    /** Stands for a wait for a child that no link of the graph shows. */
    static final Link CHILD = new Link(Wait.CHILD, "");

    private final MergedGraph graph;
    private final @Nullable Shortcuts shortcuts;
    private final InferredTiles inferred;
    private final LinkChain emptyChain = new LinkChain();
    private final LaneStack stack;

    // The walk. A shared one is for all in a queue at once, so every owner counts as another request.
    private int span;
    private long walkEnd;
    private boolean shared;

    // The current piece. The unknown reason is set only where no node holds it, and then overrides the state.
    private long start;
    private long end;
    private int owner;
    private boolean blockedByRequest;
    private State state = State.UNKNOWN;
    private @Nullable UnknownReason unknownReason;
    private @Nullable MemoryStall stall;

    // On an inferred path, the remaining tiles and the span of the current one. On any other, tiles is null.
    private @Nullable Iterator<InferredPaths.Tile> tiles;
    private int tileSpan;

    public PathCursor(MergedGraph graph) {
        this(graph, null, true);
    }

    /** See {@link PathSum#needsEveryInferredSpan} for the last parameter. */
    PathCursor(MergedGraph graph, @Nullable Shortcuts shortcuts, boolean everyInferredSpan) {
        this.inferred = new InferredTiles(graph.inferred(), everyInferredSpan);
        this.graph = graph;
        this.shortcuts = shortcuts;
        this.stack = new LaneStack(graph);
    }

    /** A cursor that is quicker for short stretches deep in a fair lock's queue. Its hops leave out some waiters. */
    public static PathCursor forShortWalks(MergedGraph graph) {
        FairQueueJumps jumps = new FairQueueJumps(graph);
        return new PathCursor(
                graph, (lane, node, from, to, cursor) -> jumps.jump(lane, node, from, from, cursor.span), true);
    }

    /** Starts a walk of a span's path. Call {@link #next} for the first piece. */
    public PathCursor walk(int newSpan) {
        return walk(newSpan, Long.MIN_VALUE, Long.MAX_VALUE);
    }

    /** Starts a walk of the part of a span's path between two times. */
    public PathCursor walk(int newSpan, long from, long to) {
        Spans spans = graph.spans();
        walk(graph.routeOf(newSpan), Math.max(from, spans.start(newSpan)), Math.min(to, spans.end(newSpan)));
        span = newSpan;
        if (stack.depth() < 0 && spans.has(span, SpanFlag.INFERRED)) {
            tiles = inferred.of(span, from, to).iterator();
            walkEnd = end;
        }
        return this;
    }

    /** Starts a walk of a thread's path between two times, for no span. */
    public PathCursor walk(@Nullable Lane lane, long from, long to) {
        while (stack.depth() >= 0) {
            stack.pop();
        }
        shared = false;
        span = Spans.NONE;
        tiles = null;
        end = from;
        walkEnd = to;
        if (lane != null) {
            stack.push(lane, from, to, Lane.NO_WAIT);
        }
        return this;
    }

    /** Starts a walk of the path that all in a queue share. What they wait for, or its holder, is hop 1. */
    PathCursor walkBehind(Lane waiter, Lane lock, int link, long from, long to) {
        walk(waiter, from, to);
        shared = true;
        stack.push(lock, from, to, link);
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
        while (stack.depth() > 0 && stack.top().end <= start) {
            start = Math.max(start, stack.top().resume);
            stack.pop();
        }
        end = start;
        if (start >= walkEnd && (tiles == null || !enterNextTile(tiles))) {
            return false;
        }
        if (stack.depth() < 0) {
            unknownReason = tiles == null ? whyNoThread() : UnknownReason.INFERRED;
            owner = tiles == null ? Spans.NONE : tileSpan;
            blockedByRequest = isOtherRequest(owner);
            end = walkEnd;
            return true;
        }
        unknownReason = descend();
        Frame frame = threadFrame();
        findOwner(frame);
        findMemoryStall(frame);
        return true;
    }

    /** Sets the piece's owner, and ends the piece where that changes. */
    private void findOwner(Frame frame) {
        owner = stack.ownerAt(frame, start);
        blockedByRequest = isOtherRequest(owner) && !(shared && frame == stack.atLevel(0));
        end = Math.min(end, frame.lane.owners().end(frame.ownerEntry));
    }

    /** Sets the piece's memory stall, and ends the piece where that changes. */
    private void findMemoryStall(Frame frame) {
        boolean onThread = frame == stack.top() && !frame.lane.isRoute();
        Timeline stalls = onThread ? frame.lane.thread().memoryStalls() : null;
        if (stalls != null) {
            int entry = stalls.entryAt(start);
            stall = stalls.first(entry) < 0 ? null : MemoryStall.ALL.get(stalls.first(entry));
            end = Math.min(end, stalls.end(entry));
        }
    }

    /** Moves to an inferred path's next tile, and into the recorded path of its span if there is one. */
    private boolean enterNextTile(Iterator<InferredPaths.Tile> remaining) {
        if (!remaining.hasNext()) {
            return false;
        }
        InferredPaths.Tile tile = remaining.next();
        int walked = span;
        walk(graph.routeOf(tile.span()), tile.start(), tile.end());
        span = walked;
        tiles = remaining;
        tileSpan = tile.span();
        return true;
    }

    private UnknownReason whyNoThread() {
        Spans spans = graph.spans();
        if (span == Spans.NONE) {
            return UnknownReason.NO_THREAD;
        } else if (spans.has(span, SpanFlag.OUTSIDE_KERNEL_TRACE)) {
            long traceStart = graph.hosts().get(spans.host(span)).kernel().start();
            return spans.start(span) < traceStart ? UnknownReason.BEFORE_TRACE : UnknownReason.AFTER_TRACE;
        }
        return spans.has(span, SpanFlag.LOST_EVENTS) ? UnknownReason.LOST_EVENTS : UnknownReason.NO_THREAD;
    }

    /** Follows links until a node has a state, and returns null; or returns why it cannot go on. */
    private @Nullable UnknownReason descend() {
        Shortcuts allowed = shortcuts;
        while (true) {
            Frame frame = stack.top();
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
            if (stack.contains(target, shared ? 1 : 0)) {
                if (!frame.sharing.onDetour || frame.sharing.skipsTime) {
                    return UnknownReason.CIRCULAR;
                }
                // The threads that a detour left out might have closed the circle sooner.
                while (stack.top().sharing.onDetour) {
                    stack.pop();
                }
                allowed = null;
                continue;
            }
            int link = frame.lane.link(frame.node);
            Detour detour = allowed != null && frame.sharing.inLockQueue ? detour(allowed, frame, link) : null;
            if (detour == null) {
                stack.push(graph.lane(target), start, end, link);
            } else {
                take(detour, link);
            }
        }
    }

    private void take(Detour detour, int link) {
        Frame frame = stack.push(detour.lane(), start, Math.min(end, detour.until()), link);
        frame.resume = detour.skipsRest() ? end : frame.resume;
        frame.chain.uncertain |= detour.uncertain();
        frame.sharing.onDetour = true;
        frame.sharing.skipsTime |= detour.skipsRest();
    }

    private @Nullable Detour detour(Shortcuts shortcuts, Frame frame, int link) {
        Link wait = graph.link(link);
        // A mutex's waiters share its lane, and so form no queue of their own.
        if (wait.kind() != Wait.LOCK || wait.waitsFor().isMutex()) {
            return null;
        }
        boolean forDirectCause = frame.chain.directResource.kind() == Resource.Kind.NONE
                || frame.chain.isHolderWaitingFor(wait.waitsFor());
        return forDirectCause && graph.lane(frame.lane.target(frame.node)).isThread()
                ? shortcuts.around(frame.lane, frame.node, start, end, this)
                : null;
    }

    private Frame threadFrame() {
        return stack.atLevel(stack.threadLevel());
    }

    LaneStack stack() {
        return stack;
    }

    /** Whether the piece is on a detour that leaves time out. */
    boolean skipsTime() {
        return stack.depth() >= 0 && stack.top().sharing.skipsTime;
    }

    /** See {@link Sharing#hop}. */
    int sharedHop() {
        return stack.depth() < 0 ? 0 : stack.top().sharing.hop;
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
        return stack.depth() >= 0;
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
        return unknownReason != null ? State.UNKNOWN : state;
    }

    /** Why the state is unknown. Valid only if it is. */
    public UnknownReason whyUnknown() {
        return unknownReason != null ? unknownReason : stack.top().lane.whyUnknown(stack.top().node);
    }

    /** The flaw of the recording that this piece shows, or null. */
    public @Nullable SpanFlag flag() {
        return state() == State.UNKNOWN ? SpanFlag.of(whyUnknown()) : null;
    }

    /** The span that the thread works for, or {@link Spans#NONE}. */
    public int owner() {
        return owner;
    }

    /** Whether the thread works for another trace than the one that is walked. */
    public boolean isBlockedByRequest() {
        return blockedByRequest;
    }

    private boolean isOtherRequest(int other) {
        return other != Spans.NONE
                && other != span
                && (shared || (span != Spans.NONE && !graph.spans().sameTrace(span, other)));
    }

    /** How many links lead from the span's own thread to the piece. */
    public int hops() {
        return stack.hops();
    }

    public Link link(int hop) {
        return graph.link(stack.atHop(hop).link);
    }

    /** The wait that took the path off the span's own thread, or into a child on an inferred path; null if none. */
    public @Nullable Link firstWait() {
        if (hops() > 0) {
            return link(1);
        }
        return tiles != null && tileSpan != span ? CHILD : null;
    }

    /** The lane that a hop leads to. Hop 0 is the span's own. */
    public Lane laneAt(int hop) {
        return stack.atHop(hop).lane;
    }

    public Cause cause() {
        return delay().cause();
    }

    /** The direct delay. All waits for a CPU are {@link Delay#CPU_WAIT}: {@link BlameClassifier} refines that. */
    public Delay delay() {
        return DelayRules.direct(this);
    }

    /** The span of the other request that holds what the path waits for, or {@link Spans#NONE}. */
    public int behind() {
        if (chain().holderLevel == LinkChain.NO_HOLDER) {
            return isBlockedByRequest() && chain().directResource.kind() != Resource.Kind.PAUSE ? owner : Spans.NONE;
        }
        Lane holder = holder();
        if (holder == null || holder == lane()) {
            return holder != null && blockedByRequest ? owner : Spans.NONE;
        }
        int holderSpan = holderSpan();
        return isOtherRequest(holderSpan) ? holderSpan : Spans.NONE;
    }

    /** The span that the holder of what the path waits for works for, or {@link Spans#NONE}. */
    public int holderSpan() {
        return holder() == null ? Spans.NONE : stack.ownerAt(stack.atLevel(chain().holderLevel), start);
    }

    /** The thread or route that holds what the path waits for, or null if that is not known. */
    @Nullable
    Lane holder() {
        int level = chain().holderLevel;
        return level != LinkChain.NO_HOLDER && stack.atLevel(level).lane.isThread() ? stack.atLevel(level).lane : null;
    }

    LinkChain chain() {
        return stack.depth() < 0 ? emptyChain : stack.top().chain;
    }

    @Nullable
    MemoryStall stall() {
        return stall;
    }

    public MergedGraph graph() {
        return graph;
    }

    /** Whether the path has led back to a lane that is already on the stack. */
    boolean isCircular() {
        return unknownReason == UnknownReason.CIRCULAR;
    }

    /** The span whose path this is; {@link Spans#NONE} on a thread's path and on a shared one. */
    public int span() {
        return span;
    }

    /** Whether this is the path that all in a queue share. Hop 0 is then just one of them. */
    public boolean isShared() {
        return shared;
    }

    /** On a shared path: whether the lock's holder is not known, so that the piece is on each waiter's own thread. */
    public boolean isOnWaiter() {
        return shared && threadFrame() == stack.atLevel(0);
    }
}
