package org.spanwake.engine.internal.export;

import java.io.IOException;
import java.io.Writer;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Collectors;
import org.spanwake.engine.internal.analysis.Analysis;
import org.spanwake.engine.internal.graph.Lane;
import org.spanwake.engine.internal.graph.State;
import org.spanwake.engine.internal.path.Blame;
import org.spanwake.engine.internal.path.Reason;
import org.spanwake.engine.internal.path.Segment;
import org.spanwake.engine.internal.path.Segments;
import org.spanwake.engine.internal.sync.Spans;
import org.spanwake.engine.internal.text.Words;

/** A row for each segment of some spans' critical paths. */
public final class PathExport {
    private static final List<String> COLUMNS = List.of(
            "trace_id",
            "span_id",
            "start_ns",
            "duration_ns",
            "state",
            "host",
            "tid",
            "thread",
            "owner_trace_id",
            "owner_span_id",
            "wait",
            "resource",
            "detail",
            "quality",
            "cause",
            "culprit",
            "behind_trace_id",
            "behind_span_id",
            "underlying_cause",
            "underlying_culprit",
            "cause_detail",
            "finding");
    /** In text, runs of segments that are each shorter than this part of the span are folded. */
    private static final int DETAIL = 100;

    private PathExport() {}

    public static void write(Analysis analysis, int[] selected, Format format, Writer out) throws IOException {
        Segments segments = new Segments(analysis.graph());

        if (format == Format.TEXT) {
            for (int span : selected) {
                writeText(analysis, span, segments.of(span), segments.quality(), new TextPage(out));
            }
            return;
        }
        Spans spans = analysis.spans();
        try (Rows rows = Rows.open(format, COLUMNS, out)) {
            for (int span : selected) {
                String traceId = spans.traceId(span);
                String spanId = spans.spanId(span);
                List<Segment> path = segments.of(span);
                String quality = segments.quality();
                for (Segment segment : path) {
                    Lane lane = segment.lane();
                    boolean owned = segment.owner() != Spans.NONE;
                    boolean behind = segment.behind() != Spans.NONE;
                    Blame blame = segment.blame();
                    Reason beneath = blame.beneath();
                    rows.row(List.of(
                            traceId,
                            spanId,
                            segment.start(),
                            segment.duration(),
                            Words.id(segment.state()),
                            (lane == null ? analysis.graph().hosts().get(spans.host(span)) : lane.host()).name(),
                            lane == null ? "" : lane.thread().tid(),
                            lane == null ? "" : lane.thread().name(),
                            owned ? spans.traceId(segment.owner()) : "",
                            owned ? spans.spanId(segment.owner()) : "",
                            segment.waitKind(),
                            segment.resource(),
                            segment.detail(),
                            quality,
                            Words.id(blame.cause()),
                            blame.culprit(),
                            behind ? spans.traceId(segment.behind()) : "",
                            behind ? spans.spanId(segment.behind()) : "",
                            beneath == null ? "" : Words.id(beneath.delay().cause()),
                            beneath == null ? "" : beneath.culprit(),
                            blame.direct().detail(),
                            blame.delay().finding()));
                }
            }
        }
    }

    private static void writeText(Analysis analysis, int span, List<Segment> path, String quality, TextPage page)
            throws IOException {
        Spans spans = analysis.spans();
        page.line(SpanExport.name(spans, span) + "  " + Words.duration(spans.duration(span)) + "  trace "
                + spans.traceId(span) + "  span " + spans.spanId(span) + SpanExport.flags(quality));
        List<List<String>> rows = new ArrayList<>();
        rows.add(List.of("at", "for", "cause", "behind", "state", "thread", "wait", "working for", "detail"));
        long brief = spans.duration(span) / DETAIL;
        for (int from = 0; from < path.size(); ) {
            int to = from + 1;
            while (to < path.size() && isFolded(path.get(to - 1), path.get(to), brief)) {
                to++;
            }
            rows.add(textRow(analysis, span, path.subList(from, to)));
            from = to;
        }
        page.table("  ", "rrlllllll", rows);
        page.line("");
    }

    /** System calls and timer ticks chop a thread's time on the CPU into many short segments. */
    private static boolean isFolded(Segment a, Segment b, long brief) {
        return a.lane() == b.lane()
                && a.owner() == b.owner()
                && a.behind() == b.behind()
                && a.waitKind().equals(b.waitKind())
                && isRunningOrBrief(a, brief)
                && isRunningOrBrief(b, brief);
    }

    private static boolean isRunningOrBrief(Segment segment, long brief) {
        return segment.duration() < brief || segment.state() == State.RUNNING;
    }

    private static List<String> textRow(Analysis analysis, int span, List<Segment> run) {
        Spans spans = analysis.spans();
        Segment first = run.get(0);
        long duration = run.get(run.size() - 1).end() - first.start();
        Map<State, Long> states = run.stream()
                .collect(
                        Collectors.groupingBy(Segment::state, TreeMap::new, Collectors.summingLong(Segment::duration)));
        State main =
                Collections.max(states.entrySet(), Map.Entry.comparingByValue()).getKey();
        states.remove(main);
        String others = states.entrySet().stream()
                .map(entry -> Words.duration(entry.getValue()) + " " + Words.id(entry.getKey()))
                .collect(Collectors.joining(", "));
        Lane lane = first.lane();

        return List.of(
                "+" + Words.duration(first.start() - spans.start(span)),
                Words.duration(duration),
                Collections.max(
                                run.stream()
                                        .collect(Collectors.groupingBy(
                                                Segment::cause,
                                                TreeMap::new,
                                                Collectors.summingLong(Segment::duration)))
                                        .entrySet(),
                                Map.Entry.comparingByValue())
                        .getKey()
                        .label(),
                first.behind() == Spans.NONE
                        ? ""
                        : spans.operation(analysis.tree().root(first.behind())) + " " + spans.traceId(first.behind()),
                Words.id(main),
                lane == null ? "" : analysis.graph().label(lane),
                first.waitKind(),
                first.owner() == Spans.NONE
                        ? ""
                        : spans.operation(first.owner())
                                + (first.blockedByRequest()
                                                && (first.behind() == Spans.NONE
                                                        || !spans.sameTrace(first.owner(), first.behind()))
                                        ? " of request " + spans.traceId(first.owner())
                                        : ""),
                run.size() == 1 ? first.detail() : others.isEmpty() ? "" : "includes " + others);
    }
}
