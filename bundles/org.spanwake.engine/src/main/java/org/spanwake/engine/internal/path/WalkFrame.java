package org.spanwake.engine.internal.path;

import org.spanwake.engine.internal.graph.Lane;
import org.spanwake.engine.internal.graph.Link;
import org.spanwake.engine.internal.graph.Wait;

/**
 * One level of a walker's stack: a lane that is followed until {@code end}, and what is known of the links down to it.
 */
final class WalkFrame {
    Lane lane;
    int node;
    int ownerEntry;
    long end;
    int link;

    /** Where the walk goes on once the frame is left. After a detour, that is later than its end. */
    long resume;

    /** Differs each time that a frame is entered. */
    long serial;

    // The hops of the first lock, the first queue, the last reply and the last pause; or 0.
    int lockHop;
    int queueHop;
    int replyHop;
    int pauseHop;

    /** The hop of the last wait that is not for a lock, or 0. */
    int otherHop;

    /** The hop of the first lock's lane that has only waits for children and locks before it, or 0. */
    int sharedHop;

    /** Whether all links are waits for children and locks. */
    boolean direct;

    boolean uncertain;
    boolean onDetour;

    WalkFrame(Lane lane) {
        this.lane = lane;
    }

    /** For a frame that no wait leads to. */
    void begin() {
        lockHop = 0;
        queueHop = 0;
        replyHop = 0;
        pauseHop = 0;
        otherHop = 0;
        sharedHop = 0;
        direct = true;
        uncertain = false;
        onDetour = false;
    }

    void follow(WalkFrame outer, Link wait, int hop) {
        Wait kind = wait.kind();
        lockHop = outer.lockHop == 0 && kind == Wait.LOCK ? hop : outer.lockHop;
        queueHop = outer.queueHop == 0 && kind == Wait.QUEUE ? hop : outer.queueHop;
        replyHop = kind == Wait.REPLY ? hop : outer.replyHop;
        pauseHop = kind == Wait.PAUSE ? hop : outer.pauseHop;
        otherHop = kind != Wait.LOCK ? hop : outer.otherHop;
        direct = outer.direct && (kind == Wait.LOCK || kind == Wait.CHILD);
        sharedHop = outer.sharedHop == 0 && direct && !lane.isThread() ? hop : outer.sharedHop;
        uncertain = outer.uncertain || wait.uncertain();
        onDetour = outer.onDetour;
    }
}
