package org.spanwake.engine.internal.path;

import org.spanwake.engine.internal.graph.Lane;
import org.spanwake.engine.internal.graph.Link;
import org.spanwake.engine.internal.graph.Wait;

/**
 * One level of a walker's stack: a lane that is followed until {@code end}, and what is known of the links down to it.
 */
final class CursorFrame {
    Lane lane;
    int node;
    int ownerEntry;
    long end;
    int link;

    /** Where the walk goes on once the frame is left. After a detour, that is later than its end. */
    long resume;

    /** Differs each time that a frame is entered. */
    long serial;

    final CauseChain chain = new CauseChain();

    /** Whether some link is a pause. */
    boolean paused;

    /** The hop of the last wait that is not for a lock, or 0. */
    int otherHop;

    /** The hop of the first lock's lane that has only waits for children and locks before it, or 0. */
    int sharedHop;

    /** Whether all links are waits for children, or for one lock and those ahead in its queue. */
    boolean direct;

    boolean uncertain;
    boolean onDetour;

    CursorFrame(Lane lane) {
        this.lane = lane;
    }

    /** For a frame that no wait leads to. */
    void begin() {
        chain.begin();
        paused = false;
        otherHop = 0;
        sharedHop = 0;
        direct = true;
        uncertain = false;
        onDetour = false;
    }

    void follow(CursorFrame outer, long time, Link wait, int level, int hop) {
        Wait kind = wait.kind();
        chain.follow(outer, time, link, wait.waitsFor(), level);
        paused = outer.paused || kind == Wait.PAUSE;
        otherHop = kind != Wait.LOCK ? hop : outer.otherHop;
        direct = outer.direct && (kind == Wait.LOCK ? chain.holder == level : kind == Wait.CHILD);
        sharedHop = outer.sharedHop == 0 && direct && kind == Wait.LOCK && !lane.isThread() ? hop : outer.sharedHop;
        uncertain = outer.uncertain || wait.uncertain();
        onDetour = outer.onDetour;
    }
}
