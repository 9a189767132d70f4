package org.spanwake.engine.internal.path;

import java.util.Arrays;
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

    /** One level of the stack: a lane that is walked until {@code end}, and the position in it. */
    static final class Frame {
        final LinkChain chain = new LinkChain();
        final Sharing sharing = new Sharing();
        Lane lane;
        int node;
        int ownerEntry;
        long end;

        /** The number of the link that leads here. */
        int link;

        /** When the walk goes on after this frame. After a detour, that is later than {@code end}. */
        long resume;

        /** The value of {@link #onStack} for this lane's slot before the frame was pushed. */
        int belowInSlot;

        /** Tells one use of this frame from the next. */
        long serial;

        Frame(Lane lane) {
            this.lane = lane;
        }
    }

    /** Stands for a wait for a child that no link of the graph shows. */
    static final Link CHILD = new Link(Wait.CHILD, "");

    private static final int MOST_SLOTS = 4096;

    private final MergedGraph graph;
    private final @Nullable Shortcuts shortcuts;
    private final InferredTiles inferred;
    private final LinkChain emptyChain = new LinkChain();
    private Frame[] stack = {};
    private int depth = -1;
    private long pushes;

    // Lanes are hashed to slots. Each slot has one more than the level of its last lane on the stack, and where to
    // start searching in its lanes.
    private final int[] onStack;
    private final int[] nodeHints;
    private final int[] ownerHints;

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
        this.onStack = new int[Math.min(MOST_SLOTS, 2 * Integer.highestOneBit(graph.laneCount() + 1))];
        this.nodeHints = new int[onStack.length];
        this.ownerHints = new int[onStack.length];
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
        if (depth < 0 && spans.has(span, SpanFlag.INFERRED)) {
            tiles = inferred.of(span, from, to).iterator();
            walkEnd = end;
        }
        return this;
    }

    /** Starts a walk of a thread's path between two times, for no span. */
    public PathCursor walk(@Nullable Lane lane, long from, long to) {
        while (depth >= 0) {
            pop();
        }
        shared = false;
        span = Spans.NONE;
        tiles = null;
        end = from;
        walkEnd = to;
        if (lane != null) {
            push(lane, from, to, Lane.NO_WAIT);
        }
        return this;
    }

    /** Starts a walk of the path that all in a queue share. What they wait for, or its holder, is hop 1. */
    PathCursor walkBehind(Lane waiter, Lane lock, int link, long from, long to) {
        walk(waiter, from, to);
        shared = true;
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
        if (start >= walkEnd && (tiles == null || !enterNextTile(tiles))) {
            return false;
        }
        if (depth < 0) {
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
        owner = ownerIn(frame);
        blockedByRequest = isOtherRequest(owner) && !(shared && frame == stack[0]);
        end = Math.min(end, frame.lane.owners().end(frame.ownerEntry));
    }

    /** The span that a frame's thread works for at the piece's start. */
    private int ownerIn(Frame frame) {
        Timeline owners = frame.lane.owners();
        if (frame.ownerEntry < 0) {
            frame.ownerEntry = owners.entryAt(start, ownerHints[slot(frame.lane.index())]);
            ownerHints[slot(frame.lane.index())] = frame.ownerEntry;
        }
        if (owners.end(frame.ownerEntry) <= start) {
            frame.ownerEntry = owners.entryAt(start, frame.ownerEntry + 1);
        }
        return owners.first(frame.ownerEntry);
    }

    /** Sets the piece's memory stall, and ends the piece where that changes. */
    private void findMemoryStall(Frame frame) {
        boolean onThread = frame == stack[depth] && !frame.lane.isRoute();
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
            Frame frame = stack[depth];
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
            if (isOnStack(target)) {
                if (!frame.sharing.onDetour || frame.sharing.skipsTime) {
                    return UnknownReason.CIRCULAR;
                }
                // The threads that a detour left out might have closed the circle sooner.
                while (stack[depth].sharing.onDetour) {
                    pop();
                }
                allowed = null;
                continue;
            }
            int link = frame.lane.link(frame.node);
            Detour detour = allowed != null && frame.sharing.inLockQueue ? detour(allowed, frame, link) : null;
            if (detour == null) {
                push(graph.lane(target), start, end, link);
            } else {
                take(detour, link);
            }
        }
    }

    private void take(Detour detour, int link) {
        push(detour.lane(), start, Math.min(end, detour.until()), link);
        Frame frame = stack[depth];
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

    private void push(Lane lane, long from, long to, int link) {
        if (++depth == stack.length) {
            stack = Arrays.copyOf(stack, 2 * depth + 1);
            Arrays.setAll(stack, level -> level < depth ? stack[level] : new Frame(lane));
        }
        Frame frame = stack[depth];
        frame.lane = lane;
        frame.node = lane.nodes().entryAt(from, nodeHints[slot(lane.index())]);
        nodeHints[slot(lane.index())] = frame.node;
        frame.ownerEntry = -1;
        frame.end = to;
        frame.link = link;
        frame.resume = to;
        frame.serial = ++pushes;
        if (link == Lane.NO_WAIT && depth <= 1) {
            frame.chain.reset();
            frame.sharing.reset();
        } else {
            frame.chain.follow(stack[depth - 1], frame, from, graph.link(link), depth, hops());
            frame.sharing.follow(stack[depth - 1].sharing, frame, graph.link(link), depth, hops());
        }
        frame.belowInSlot = onStack[slot(lane.index())];
        onStack[slot(lane.index())] = depth + 1;
    }

    private void pop() {
        Frame frame = stack[depth--];
        onStack[slot(frame.lane.index())] = frame.belowInSlot;
    }

    private int slot(int lane) {
        return lane & onStack.length - 1;
    }

    private boolean isOnStack(int lane) {
        for (int level = onStack[slot(lane)] - 1; level >= (shared ? 1 : 0); level = stack[level].belowInSlot - 1) {
            if (stack[level].lane.index() == lane) {
                return true;
            }
        }
        return false;
    }

    /** The innermost frame of a thread. A piece in a lock's lane counts as on the thread that waits for the lock. */
    private Frame threadFrame() {
        return stack[threadLevel()];
    }

    int threadLevel() {
        int level = depth;
        while (level > 0 && !stack[level].lane.isThread()) {
            level--;
        }
        return level;
    }

    Frame frameOfLevel(int level) {
        return stack[level];
    }

    /** Whether the piece is on a detour that leaves time out. */
    boolean skipsTime() {
        return depth >= 0 && stack[depth].sharing.skipsTime;
    }

    /** See {@link Sharing#hop}. */
    int sharedHop() {
        return depth < 0 ? 0 : stack[depth].sharing.hop;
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
        return unknownReason != null ? State.UNKNOWN : state;
    }

    /** Why the state is unknown. Valid only if it is. */
    public UnknownReason whyUnknown() {
        return unknownReason != null ? unknownReason : stack[depth].lane.whyUnknown(stack[depth].node);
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
        return Math.max(0, depth - ownDepth());
    }

    /** The frame that a hop leads to. Hops count from 1, and 0 gives the frame of the span's own thread. */
    Frame frameAt(int hop) {
        return stack[hop + ownDepth()];
    }

    public Link link(int hop) {
        return graph.link(frameAt(hop).link);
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
        return frameAt(hop).lane;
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
        return holder() == null ? Spans.NONE : ownerIn(stack[chain().holderLevel]);
    }

    /** The thread or route that holds what the path waits for, or null if that is not known. */
    @Nullable
    Lane holder() {
        int level = chain().holderLevel;
        return level != LinkChain.NO_HOLDER && stack[level].lane.isThread() ? stack[level].lane : null;
    }

    LinkChain chain() {
        return depth < 0 ? emptyChain : stack[depth].chain;
    }

    @Nullable
    MemoryStall stall() {
        return stall;
    }

    public MergedGraph graph() {
        return graph;
    }

    /** The last hop, up to and including this one, that is not a wait for a lock; or 0. */
    int lastNonLockHop(int hop) {
        return frameAt(hop).chain.lastNonLockHop;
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
        return shared && threadFrame() == stack[0];
    }

    /** The stack level of the span's own thread. It is 1 below a route, since that step is not a wait. */
    private int ownDepth() {
        return depth > 0 && stack[1].link == Lane.NO_WAIT ? 1 : 0;
    }
}
