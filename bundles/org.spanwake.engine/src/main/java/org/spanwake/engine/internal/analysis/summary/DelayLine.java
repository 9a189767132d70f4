package org.spanwake.engine.internal.analysis.summary;

import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Collectors;
import org.spanwake.engine.internal.analysis.Analysis;
import org.spanwake.engine.internal.graph.Lane;
import org.spanwake.engine.internal.graph.MergedGraph;
import org.spanwake.engine.internal.model.spans.Spans;
import org.spanwake.engine.internal.model.stacks.CodeFrame;
import org.spanwake.engine.internal.path.Blame;
import org.spanwake.engine.internal.path.Cause;
import org.spanwake.engine.internal.path.Delay;
import org.spanwake.engine.internal.path.Reason;
import org.spanwake.engine.internal.path.Segment;
import org.spanwake.engine.internal.path.SegmentCode;
import org.spanwake.engine.internal.path.StateDetail;
import org.spanwake.engine.internal.totals.Amounts;

/**
 * One line of a {@link RequestExplanation}: something that the request's time went on, in words.
 *
 * @param text a verb phrase such as "slept", or {@link #UNKNOWN} and a reason
 * @param blocker the root of the request whose trace id is in the text, or {@link Spans#NONE}
 */
public record DelayLine(long nanos, String text, int blocker) {
    /** How the text begins if the cause is not known. */
    public static final String UNKNOWN = "unknown: ";

    private static final int MOST_LINES = 3;
    private static final String BEHIND = ", behind ";
    private static final String COMPUTED = new Reason(Delay.CPU, "", "").phrase();

    /** Computing is put down to a method only above this time, which is the most that one sample speaks for. */
    private static final long LEAST_SAMPLED = 200_000_000;
    /** A line needs the request's duration divided by this, unless there are more lines than this. */
    private static final int SMALL_LINE_DIVISOR = 20;

    /** The few largest lines of a request, largest first. */
    static List<DelayLine> of(Analysis analysis, int request, List<Segment> path) {
        MergedGraph graph = analysis.graph();
        SegmentCode code = new SegmentCode(graph, analysis.stacks())
                .walk(request, graph.spans().start(request));
        Map<String, Map<String, Long>> frames = new HashMap<>();
        Map<String, Long> amounts = new TreeMap<>();
        Map<String, Integer> blockers = new HashMap<>();
        for (Segment segment : path) {
            String text = describe(graph, request, segment);
            amounts.merge(text, segment.duration(), Long::sum);
            CodeFrame frame =
                    analysis.stacks().applicationFrame(code.until(segment.end()).stack());
            if (frame != null && tellsCode(segment.cause())) {
                frames.computeIfAbsent(text, unused -> new HashMap<>())
                        .merge(
                                segment.cause() == Cause.CPU ? frame.name() : frame.label(),
                                segment.duration(),
                                Long::sum);
            }
            if (segment.blame().underlying() != null && segment.behind() != Spans.NONE) {
                blockers.putIfAbsent(text, graph.tree().root(segment.behind()));
            }
        }
        return Amounts.largestFirst(amounts).entrySet().stream()
                .filter(entry -> entry.getValue() >= graph.spans().duration(request) / SMALL_LINE_DIVISOR
                        || amounts.size() > SMALL_LINE_DIVISOR)
                .limit(MOST_LINES)
                .map(entry -> new DelayLine(
                        entry.getValue(),
                        withFrame(entry, frames.getOrDefault(entry.getKey(), Map.of())),
                        blockers.getOrDefault(entry.getKey(), Spans.NONE)))
                .toList();
    }

    /** Whether the code has a part in a cause. A CPU limit or a pause strikes anywhere. */
    private static boolean tellsCode(Cause cause) {
        return cause != Cause.CPU_WAIT && cause != Cause.THROTTLED && cause != Cause.PAUSE;
    }

    /** Adds the frame that has most of a line's time, if one has. It is the request's, and so precedes any holder. */
    private static String withFrame(Map.Entry<String, Long> line, Map<String, Long> frames) {
        long least = line.getKey().equals(COMPUTED) ? LEAST_SAMPLED : 0;
        String where = frames.entrySet().stream()
                .filter(frame -> 2 * frame.getValue() > line.getValue() && frame.getValue() > least)
                .map(frame -> ", in " + frame.getKey())
                .collect(Collectors.joining());
        int holder = line.getKey().indexOf(BEHIND);
        return new StringBuilder(line.getKey())
                .insert(holder < 0 ? line.getKey().length() : holder, where)
                .toString();
    }

    private static String describe(MergedGraph graph, int request, Segment segment) {
        Blame blame = segment.blame();
        if (blame.underlying() == null) {
            return describeDirect(segment);
        } else if (segment.behind() == Spans.NONE) {
            return blame.direct().phrase() + (blame.holder().isEmpty() ? "" : BEHIND + blame.holder());
        }
        int holder = graph.tree().root(segment.behind());
        Lane thread = graph.laneOf(segment.behind());
        String through = "";
        if (thread != null) {
            boolean sameHost = thread.host().index() == graph.spans().host(request);
            through = ", through " + thread.thread().label()
                    + (sameHost ? "" : " on " + thread.host().name());
        }
        return blame.direct().phrase() + BEHIND + blame.holder() + " "
                + graph.spans().traceId(holder) + through;
    }

    /** Describes a segment in which the request waited for no holder and no dependency. */
    private static String describeDirect(Segment segment) {
        StateDetail detail = segment.stateDetail();
        Reason reason = segment.blame().direct();
        return switch (reason.delay()) {
            case CPU_WAIT, CPU_QUEUE ->
                reason.phrase() + (reason.culprit().isEmpty() ? "" : " that " + reason.culprit() + " had");
            case SLEEP -> reason.phrase() + (detail.text().isEmpty() ? "" : " in " + detail.text());
            case DISK -> "waited for disk: " + detail.text();
            case MEMORY -> reason.phrase() + ": " + reason.detail();
            case OWN_TIME, LOST_EVENTS, UNKNOWN -> DelayLine.UNKNOWN + detail.text();
            default -> reason.phrase();
        };
    }
}
