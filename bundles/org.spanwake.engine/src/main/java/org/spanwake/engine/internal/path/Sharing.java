package org.spanwake.engine.internal.path;

import org.spanwake.engine.internal.graph.Link;
import org.spanwake.engine.internal.graph.Resource;
import org.spanwake.engine.internal.graph.Wait;

/**
 * Tells from where on the path to one level of a {@link PathCursor}'s stack is the same for all who wait there. That is
 * so once the queue that they are in is the direct cause, since the links before it then count for nothing.
 */
final class Sharing {
    /** Whether all links since the start, or since a lock became the direct cause, are for children or that lock. */
    boolean inLockQueue;

    /** The first hop that enters a lane whose sums its waiters can share, or 0. */
    int hop;

    /** Whether this level, or one further out, was entered by a {@link PathCursor.Detour}. */
    boolean onDetour;

    /** Whether such a detour skips the rest of its link. */
    boolean skipsTime;

    void reset() {
        onDetour = false;
        skipsTime = false;
        inLockQueue = true;
        hop = 0;
    }

    /** Makes this the outer level's state, extended by the link of a frame whose chain is up to date. */
    void follow(Sharing outer, LaneStack.Frame to, Link link, int level, int thisHop) {
        LinkChain chain = to.chain;
        boolean leadsToHolder = chain.holderLevel == level;
        boolean isCause = leadsToHolder && chain.directLink == to.link && chain.pause.isEmpty();
        boolean shared;
        if (link.kind() == Wait.LOCK) {
            inLockQueue = isCause || (leadsToHolder && outer.inLockQueue);
            shared = inLockQueue && !to.lane.isThread();
        } else {
            inLockQueue = outer.inLockQueue && link.kind() == Wait.CHILD;
            // The lane of a carrier is no thread, and only its own links name the resource.
            shared = to.lane.isThread()
                    ? isCause && link.waitsFor().kind() == Resource.Kind.WORKER
                    : link.kind() == Wait.QUEUE
                            && chain.directResource.kind() == Resource.Kind.NONE
                            && chain.pause.isEmpty();
        }
        onDetour = outer.onDetour;
        skipsTime = outer.skipsTime;
        hop = outer.hop == 0 && shared ? thisHop : outer.hop;
    }
}
