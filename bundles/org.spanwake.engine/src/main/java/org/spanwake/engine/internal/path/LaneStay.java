package org.spanwake.engine.internal.path;

import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import org.spanwake.engine.internal.graph.Lane;

/** An interval during which a path passes through a lane, or ends in it. */
public record LaneStay(Lane lane, long start, long end) {
    /** A stay that has not ended, with the serial of its frame. */
    private record Open(Lane lane, long serial, long start) {}

    /**
     * The stays of a cursor's remaining pieces in each lane up to its {@link PathCursor#lane}, in the order of their
     * ends.
     */
    public static List<LaneStay> of(PathCursor cursor) {
        List<LaneStay> stays = new ArrayList<>();
        Deque<Open> open = new ArrayDeque<>();
        for (boolean more = true; more; ) {
            long reached = cursor.end();
            more = cursor.next();
            int levels = more && cursor.hasLane() ? cursor.stack().threadLevel() + 1 : 0;
            while (open.size() > levels
                    || (!open.isEmpty()
                            && open.element().serial != cursor.stack().atLevel(open.size() - 1).serial)) {
                Open left = open.pop();
                stays.add(new LaneStay(left.lane, left.start, reached));
            }
            while (open.size() < levels) {
                LaneStack.Frame frame = cursor.stack().atLevel(open.size());
                open.push(new Open(frame.lane, frame.serial, cursor.start()));
            }
        }
        return stays;
    }
}
