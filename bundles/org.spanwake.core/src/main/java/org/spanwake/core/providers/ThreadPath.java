package org.spanwake.core.providers;

import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import org.spanwake.core.Requests;
import org.spanwake.engine.internal.graph.Lane;
import org.spanwake.engine.internal.path.PathCursor;

/**
 * The threads that a span's critical path visits, and the other requests whose paths are on them at the same time.
 *
 * @param threads each with the path's time on it, in the order in which the path reaches them
 * @param sharers the root spans of those requests, each with the time that it shares, the longest first
 */
record ThreadPath(
        Requests requests,
        int span,
        List<Stay> stays,
        List<Map.Entry<Lane, Long>> threads,
        List<Map.Entry<Integer, Long>> sharers) {
    /** An interval during which the path stays on one thread. */
    record Stay(Lane lane, long start, long end) {}

    static ThreadPath of(Requests requests, int span) {
        List<Stay> stays = stays(new PathCursor(requests.graph()).walk(span));
        Map<Lane, Long> threads = new LinkedHashMap<>();
        stays.forEach(stay -> threads.merge(rowOf(requests, stay.lane()), stay.end() - stay.start(), Long::sum));
        List<Map.Entry<Integer, Long>> sharers = sharers(requests, span, stays).entrySet().stream()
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
        return sharers(requests, span, stays(new PathCursor(requests.graph()).walk(span, time, time + 1)))
                .keySet();
    }

    private static List<Stay> stays(PathCursor cursor) {
        List<Stay> stays = new ArrayList<>();
        while (cursor.next()) {
            if (cursor.hasLane()) {
                Stay last = stays.isEmpty() ? null : stays.get(stays.size() - 1);
                boolean continuesLast = last != null && last.lane() == cursor.lane() && last.end() == cursor.start();
                long start = continuesLast ? stays.remove(stays.size() - 1).start() : cursor.start();
                stays.add(new Stay(cursor.lane(), start, cursor.end()));
            }
        }
        return stays;
    }

    private static Map<Integer, Long> sharers(Requests requests, int span, List<Stay> stays) {
        Map<Integer, Long> shared = new TreeMap<>();
        stays.forEach(stay -> requests.reverseLinks()
                .requestsThrough(stay.lane(), stay.start(), stay.end())
                .forEach((request, nanos) -> shared.merge(request, nanos, Long::sum)));
        shared.keySet().removeIf(request -> requests.spans().sameTrace(request, span));
        return shared;
    }
}
