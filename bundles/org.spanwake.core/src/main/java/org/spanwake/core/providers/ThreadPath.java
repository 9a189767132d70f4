package org.spanwake.core.providers;

import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.spanwake.core.Requests;
import org.spanwake.engine.internal.graph.Lane;
import org.spanwake.engine.internal.path.LaneStay;
import org.spanwake.engine.internal.path.PathCursor;

/**
 * The threads that a span's critical path visits, and the other requests whose paths are on them at the same time.
 *
 * @param stays the intervals in which the path stays on one thread
 * @param threads each with the path's time on it, in the order in which the path reaches them
 * @param sharers the root spans of those requests, each with the time that it shares, the longest first
 */
record ThreadPath(
        Requests requests,
        int span,
        List<LaneStay> stays,
        List<Map.Entry<Lane, Long>> threads,
        List<Map.Entry<Integer, Long>> sharers) {

    static ThreadPath of(Requests requests, int span) {
        List<LaneStay> stays = stays(new PathCursor(requests.graph()).walk(span));
        Map<Lane, Long> threads = new LinkedHashMap<>();
        stays.forEach(stay -> threads.merge(rowOf(requests, stay.lane()), stay.end() - stay.start(), Long::sum));
        List<Map.Entry<Integer, Long>> sharers =
                sharers(requests, span, Long.MIN_VALUE, Long.MAX_VALUE).entrySet().stream()
                        .sorted(Map.Entry.<Integer, Long>comparingByValue().reversed())
                        .toList();
        return new ThreadPath(requests, span, stays, List.copyOf(threads.entrySet()), sharers);
    }

    /** The lane whose row shows another. A span's route shares the row of the thread that started the span. */
    static Lane rowOf(Requests requests, Lane lane) {
        return lane.isRoute() ? requests.graph().lane(lane.host(), lane.thread().index()) : lane;
    }

    /** The requests that share a span's path at one instant. */
    static Set<Integer> sharersAt(Requests requests, int span, long time) {
        return sharers(requests, span, time, time + 1).keySet();
    }

    private static List<LaneStay> stays(PathCursor cursor) {
        List<LaneStay> stays = new ArrayList<>();
        while (cursor.next()) {
            if (cursor.hasLane()) {
                LaneStay last = stays.isEmpty() ? null : stays.get(stays.size() - 1);
                boolean continuesLast = last != null && last.lane() == cursor.lane() && last.end() == cursor.start();
                long start = continuesLast ? stays.remove(stays.size() - 1).start() : cursor.start();
                stays.add(new LaneStay(cursor.lane(), start, cursor.end()));
            }
        }
        return stays;
    }

    private static Map<Integer, Long> sharers(Requests requests, int span, long from, long to) {
        Map<Integer, Long> shared =
                requests.reverseLinks().requestsSharing(new PathCursor(requests.graph()).walk(span, from, to));
        shared.keySet().removeIf(request -> requests.spans().sameTrace(request, span));
        return shared;
    }
}
