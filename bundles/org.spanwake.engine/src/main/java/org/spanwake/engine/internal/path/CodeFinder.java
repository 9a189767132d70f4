package org.spanwake.engine.internal.path;

import org.jspecify.annotations.Nullable;
import org.spanwake.engine.internal.graph.Lane;
import org.spanwake.engine.internal.graph.Resource;
import org.spanwake.engine.internal.graph.Wait;
import org.spanwake.engine.internal.model.spans.Spans;
import org.spanwake.engine.internal.model.stacks.StackTable;
import org.spanwake.engine.internal.model.stacks.Stacks;
import org.spanwake.engine.internal.store.Timeline;

/** Finds the {@link PathCode} of a {@link PathCursor}'s pieces. Not thread-safe. */
public final class CodeFinder {
    private final Stacks stacks;
    private final StackLookup own;
    private final StackLookup other;
    private PathCode last = PathCode.NONE;
    private long end;

    public CodeFinder(Stacks stacks) {
        this.stacks = stacks;
        own = new StackLookup(stacks);
        other = new StackLookup(stacks);
    }

    /**
     * The code from a time in the cursor's piece until {@link #end}. It is the same object while nothing changes. On a
     * path that waiters share, it has no stack of the waiter: see {@link #ofWaiter}.
     */
    public PathCode of(PathCursor cursor, long time) {
        end = cursor.end();
        if (!cursor.hasLane()) {
            return PathCode.NONE;
        }
        int ownHop = ownHop(cursor, cursor.hops());
        Lane thread = cursor.laneAt(ownHop);
        boolean taken = !cursor.isShared() && worksForOther(cursor, thread);
        own.moveTo(cursor.isShared() || taken ? null : thread, time);
        other.moveTo(awaitedThread(cursor, taken ? ownHop : ownHop + 1), time);
        end = Math.min(end, Math.min(own.until(), other.until()));
        String pause = pause(cursor);
        if (last.stack() != own.stack()
                || last.holderStack() != other.stack()
                || !last.awaited().equals(own.awaited())
                || !last.pause().equals(pause)) {
            last = new PathCode(own.stack(), own.awaited(), other.stack(), pause);
        }
        return last;
    }

    public long end() {
        return end;
    }

    /** The request's own part of the code, for the whole of the wait that a hop of the cursor follows. */
    public PathCode ofWaiter(PathCursor cursor, int hop) {
        Lane thread = cursor.laneAt(ownHop(cursor, hop - 1));
        own.moveTo(worksForOther(cursor, thread) ? null : thread, cursor.start());
        return new PathCode(own.stack(), own.awaited(), StackTable.EMPTY, "");
    }

    /** The last hop, up to a limit, whose thread works for the request, before any wait for something that is held. */
    private static int ownHop(PathCursor cursor, int limit) {
        int own = 0;
        for (int hop = 1; hop <= limit && !cursor.link(hop).waitsFor().kind().isHeld(); hop++) {
            Lane lane = cursor.laneAt(hop);
            int owner = lane.isThread() ? lane.ownerAt(cursor.start()) : Spans.NONE;
            if (owner != Spans.NONE && cursor.span() != Spans.NONE && !worksForOther(cursor, lane)) {
                own = hop;
            }
        }
        return own;
    }

    private static boolean worksForOther(PathCursor cursor, Lane thread) {
        int owner = thread.ownerAt(cursor.start());
        return owner != Spans.NONE
                && cursor.span() != Spans.NONE
                && !cursor.graph().spans().sameTrace(cursor.span(), owner);
    }

    /** The holder's thread if something is held, and else the first thread from a hop on. */
    private static @Nullable Lane awaitedThread(PathCursor cursor, int firstHop) {
        LinkChain chain = cursor.chain();
        if (chain.directResource.kind() == Resource.Kind.PAUSE) {
            return null;
        }
        int hop = firstHop;
        if (chain.holderLevel != LinkChain.NO_HOLDER) {
            Lane holder = cursor.holder();
            if (holder == null) {
                return null;
            }
            for (hop = cursor.hops(); hop > 0 && cursor.laneAt(hop) != holder; ) {
                hop--;
            }
        }
        // A span's route leads to the thread that works for it.
        while (hop < cursor.hops()
                && cursor.laneAt(hop).isRoute()
                && cursor.link(hop + 1).waitsFor().kind() == Resource.Kind.NONE) {
            hop++;
        }
        return hop <= cursor.hops() && cursor.laneAt(hop).isThread() ? cursor.laneAt(hop) : null;
    }

    /** The runtime's pause that overlaps most of the wait in which the path passes through one. */
    private String pause(PathCursor cursor) {
        for (int hop = cursor.chain().pause.isEmpty() ? 0 : cursor.hops(); hop > 0; hop--) {
            LaneStack.Frame held = cursor.stack().atHop(hop - 1);
            if (cursor.link(hop).kind() == Wait.PAUSE && held.lane.isThread()) {
                Timeline nodes = held.lane.nodes();
                return stacks.of(held.lane.host().index())
                        .pause(held.lane.process(), nodes.start(held.node), nodes.end(held.node));
            }
        }
        return "";
    }
}
