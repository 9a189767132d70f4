package org.spanwake.engine.internal.path;

import java.util.Arrays;
import org.spanwake.engine.internal.graph.Lane;
import org.spanwake.engine.internal.graph.MergedGraph;
import org.spanwake.engine.internal.store.Timeline;

/** The lanes that a {@link PathCursor} has entered, one frame for each. Frames are reused. Not thread-safe. */
final class LaneStack {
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

        /** Tells one use of this frame from the next. */
        long serial;

        /** The value of {@link #lastInSlot} for this lane's slot before the frame was pushed. */
        private int belowInSlot;

        private Frame(Lane lane) {
            this.lane = lane;
        }
    }

    private static final int MOST_SLOTS = 4096;

    private final MergedGraph graph;
    private Frame[] frames = {};
    private int depth = -1;
    private long pushes;

    // Lanes are hashed to slots. Each slot has one more than the level of its last lane on the stack, and where to
    // start searching in its lanes.
    private final int[] lastInSlot;
    private final int[] nodeHints;
    private final int[] ownerHints;

    LaneStack(MergedGraph graph) {
        this.graph = graph;
        this.lastInSlot = new int[Math.min(MOST_SLOTS, 2 * Integer.highestOneBit(graph.laneCount() + 1))];
        this.nodeHints = new int[lastInSlot.length];
        this.ownerHints = new int[lastInSlot.length];
    }

    /** The level of the top frame; -1 if there is none. */
    int depth() {
        return depth;
    }

    Frame top() {
        return frames[depth];
    }

    Frame atLevel(int level) {
        return frames[level];
    }

    /** The frame that a hop leads to. Hops count from 1, and 0 gives the frame of the span's own thread. */
    Frame atHop(int hop) {
        return frames[hop + ownLevel()];
    }

    int hops() {
        return Math.max(0, depth - ownLevel());
    }

    /** The level of the span's own thread. It is 1 below a route, since that step is not a wait. */
    private int ownLevel() {
        return depth > 0 && frames[1].link == Lane.NO_WAIT ? 1 : 0;
    }

    /** The innermost level of a thread. A piece in a lock's lane counts as on the thread that waits for the lock. */
    int threadLevel() {
        int level = depth;
        while (level > 0 && !frames[level].lane.isThread()) {
            level--;
        }
        return level;
    }

    /** Enters a lane between two times, by the link with a number. */
    Frame push(Lane lane, long from, long to, int link) {
        if (++depth == frames.length) {
            frames = Arrays.copyOf(frames, 2 * depth + 1);
            Arrays.setAll(frames, level -> level < depth ? frames[level] : new Frame(lane));
        }
        int slot = slot(lane.index());
        Frame frame = frames[depth];
        frame.lane = lane;
        frame.node = lane.nodes().entryAt(from, nodeHints[slot]);
        nodeHints[slot] = frame.node;
        frame.ownerEntry = -1;
        frame.end = to;
        frame.link = link;
        frame.resume = to;
        frame.serial = ++pushes;
        if (link == Lane.NO_WAIT && depth <= 1) {
            frame.chain.reset();
            frame.sharing.reset();
        } else {
            frame.chain.follow(frames[depth - 1], frame, from, graph.link(link), depth, hops());
            frame.sharing.follow(frames[depth - 1].sharing, frame, graph.link(link), depth, hops());
        }
        frame.belowInSlot = lastInSlot[slot];
        lastInSlot[slot] = depth + 1;
        return frame;
    }

    void pop() {
        Frame frame = frames[depth--];
        lastInSlot[slot(frame.lane.index())] = frame.belowInSlot;
    }

    /** Whether the lane with an index is on the stack, at a level or above it. */
    boolean contains(int lane, int lowestLevel) {
        for (int level = lastInSlot[slot(lane)] - 1; level >= lowestLevel; level = frames[level].belowInSlot - 1) {
            if (frames[level].lane.index() == lane) {
                return true;
            }
        }
        return false;
    }

    /** The span that a frame's thread works for at a time. The times asked of one frame must not go back. */
    int ownerAt(Frame frame, long time) {
        Timeline owners = frame.lane.owners();
        if (frame.ownerEntry < 0) {
            frame.ownerEntry = owners.entryAt(time, ownerHints[slot(frame.lane.index())]);
            ownerHints[slot(frame.lane.index())] = frame.ownerEntry;
        }
        if (owners.end(frame.ownerEntry) <= time) {
            frame.ownerEntry = owners.entryAt(time, frame.ownerEntry + 1);
        }
        return owners.first(frame.ownerEntry);
    }

    private int slot(int lane) {
        return lane & lastInSlot.length - 1;
    }
}
