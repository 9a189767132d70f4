package org.spanwake.engine.internal.summary;

import java.io.Serializable;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.spanwake.engine.internal.graph.Lane;
import org.spanwake.engine.internal.graph.Link;
import org.spanwake.engine.internal.graph.MergedGraph;
import org.spanwake.engine.internal.graph.State;
import org.spanwake.engine.internal.graph.Wait;
import org.spanwake.engine.internal.path.Cause;
import org.spanwake.engine.internal.path.Segment;

/** One thing that a request's time went on, in words. */
public record HoldUp(long nanos, String text) implements Serializable {
    private static final int MOST = 3;
    private static final int LEAST_SHARE = 20;

    /** The largest few of a request, largest first. */
    static List<HoldUp> of(MergedGraph graph, int request, List<Segment> path) {
        Map<String, Long> amounts = new TreeMap<>();
        path.forEach(s -> amounts.merge(describe(graph, request, s), s.duration(), Long::sum));
        return Tally.largestFirst(amounts).entrySet().stream()
                .filter(entry -> entry.getValue() >= graph.spans().duration(request) / LEAST_SHARE
                        || amounts.size() > LEAST_SHARE)
                .limit(MOST)
                .map(entry -> new HoldUp(entry.getValue(), entry.getKey()))
                .toList();
    }

    private static String describe(MergedGraph graph, int request, Segment segment) {
        Lane lane = segment.lane();
        Link link = segment.link();
        if (lane == null || link == null) {
            return state(segment);
        }
        String host = lane.host().index() == graph.spans().host(request)
                ? ""
                : " on " + lane.host().name();
        String thread = lane.thread().label() + host;
        if (segment.blockedByRequest()) {
            int blocker = graph.tree().root(segment.owner());
            return "behind " + graph.spans().operation(blocker) + " "
                    + graph.spans().traceId(blocker) + ", " + phrase(link.kind()) + ", through " + thread
                    + (segment.state() == State.THROTTLED ? ", which was throttled" : "");
        } else if (segment.state() == State.DISK || segment.state() == State.UNKNOWN) {
            return state(segment);
        }
        return phrase(segment.paused() ? Wait.PAUSE : link.kind()) + ", while " + thread + " was " + state(segment);
    }

    private static String phrase(Wait wait) {
        return switch (wait) {
            case LOCK -> "on a lock";
            case QUEUE -> "in a queue";
            case CHILD -> "waiting for a child span";
            case REPLY -> "waiting for a reply";
            case IO -> "waiting for I/O";
            case PAUSE -> "in a stop-the-world pause";
            case OTHER -> "waiting";
        };
    }

    private static String state(Segment segment) {
        Cause cause = segment.cause();
        return switch (segment.state()) {
            case RUNNING, INTERRUPT -> "running";
            case PREEMPTED ->
                cause instanceof Cause.Preemption p && p.by() != null
                        ? "preempted by " + p.by().name()
                        : "waiting for a CPU";
            case THROTTLED -> "throttled by a CPU limit";
            case TIMER -> cause.text().isEmpty() ? "asleep" : "asleep in " + cause.text();
            case DISK -> "waiting for disk: " + cause.text();
            case NETWORK -> "waiting for the network: " + cause.text();
            case UNKNOWN -> "unknown: " + cause.text();
        };
    }
}
