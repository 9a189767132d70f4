package org.spanwake.engine.internal.output.report;

import java.io.IOException;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.Deque;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.IntToLongFunction;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.spanwake.engine.internal.analysis.Analysis;
import org.spanwake.engine.internal.analysis.findings.Finding;
import org.spanwake.engine.internal.analysis.summary.DelayLine;
import org.spanwake.engine.internal.analysis.summary.RequestExplanation;
import org.spanwake.engine.internal.analysis.summary.Summary;
import org.spanwake.engine.internal.graph.Lane;
import org.spanwake.engine.internal.model.spans.Spans;
import org.spanwake.engine.internal.output.tables.SpanOutput;
import org.spanwake.engine.internal.path.PathSegments;
import org.spanwake.engine.internal.path.Segment;
import org.spanwake.engine.internal.path.StateDetail;
import org.spanwake.engine.internal.text.Words;

/** Draws a request's timeline, with a row for each span that is coloured by the span's critical path. */
record HtmlTimelines(Analysis analysis, Html html) {
    private static final int MOST_REQUESTS = 8;
    private static final int MOST_SPANS = 20;

    /** A row is drawn in this many cells, each in the colour that most of its time has. */
    private static final int CELLS = 300;

    /** A run of equal cells gets a tooltip only if it is at least this long. */
    private static final int TOOLTIP_CELLS = 6;

    /** Chooses the requests to draw: the slowest, and then the first example of each finding. */
    static List<Integer> choose(Summary summary, List<Finding> findings) {
        Set<Integer> chosen = new LinkedHashSet<>(summary.slowest());
        findings.forEach(finding -> finding.examples().stream().limit(1).forEach(chosen::add));
        return chosen.stream().limit(MOST_REQUESTS).toList();
    }

    void write(int request, RequestExplanation explanation) throws IOException {
        Spans spans = analysis.spans();
        html.add("<section class=\"request\" id=\"r%s\">", request);
        html.add("<h3>%s, %s", Html.name(spans.label(request)), Words.duration(spans.duration(request)));
        html.add(" <code>%s</code>%s</h3><ul>", spans.traceId(request), SpanOutput.flags(explanation.quality()));
        for (DelayLine delay : explanation.lines()) {
            html.add("<li><b>%s</b> %s</li>", Words.duration(delay.nanos()), delay.text());
        }
        html.add("</ul><table>");
        Map<Integer, Integer> depths = new LinkedHashMap<>();
        Deque<Integer> pending = new ArrayDeque<>(List.of(request));
        while (!pending.isEmpty()) {
            int span = pending.pop();
            depths.put(span, depths.getOrDefault(analysis.tree().parent(span), -1) + 1);
            int[] children = analysis.tree().children(span).toArray();
            for (int i = children.length - 1; i >= 0; i--) {
                pending.push(children[i]);
            }
        }
        Set<Integer> longest = depths.keySet().stream()
                .sorted(Comparator.comparingLong(span -> span == request ? Long.MIN_VALUE : -spans.duration(span)))
                .limit(MOST_SPANS)
                .collect(Collectors.toSet());
        for (int span : depths.keySet()) {
            if (longest.contains(span)) {
                double indent = Math.min(depths.getOrDefault(span, 0), 12) * 0.5;
                String name = Html.name(spans.label(span));
                html.add("<tr><td class=\"name\" style=\"padding-left:%sem\" title=\"%s\">%2$s", indent, name);
                html.add("<td class=\"n\">%s<td class=\"wide\">", Words.duration(spans.duration(span)));
                html.add("<div class=\"lane\">");
                row(span, spans.start(request), spans.duration(request));
                html.add("</div></tr>\n");
            }
        }
        html.add("<tr><td><td><td><div class=\"axis\">");
        for (int quarter = 0; quarter <= 4; quarter++) {
            html.add("<span>%s</span>", quarter == 0 ? "0" : Words.duration(spans.duration(request) / 4 * quarter));
        }
        html.add("</div></tr></table>");
        if (depths.size() > MOST_SPANS) {
            html.add("<p class=\"note\">The %s longest of %s.</p>", MOST_SPANS, Words.count(depths.size(), "span"));
        }
        html.add("</section>\n");
    }

    /** Draws a span's critical path, with one element for each run of cells that look the same. */
    private void row(int span, long origin, long length) throws IOException {
        List<Segment> path = new PathSegments(analysis.graph()).of(span, origin, origin + length);
        List<List<Segment>> cells =
                Stream.<List<Segment>>generate(ArrayList::new).limit(CELLS).toList();
        IntToLongFunction edge = cell -> origin + (long) ((double) length * cell / CELLS);
        int first = 0;
        for (Segment segment : path) {
            while (first + 1 < CELLS && edge.applyAsLong(first + 1) <= segment.start()) {
                first++;
            }
            for (int cell = first; cell < CELLS && edge.applyAsLong(cell) < segment.end(); cell++) {
                cells.get(cell).add(segment);
            }
        }
        List<String> appearances = IntStream.range(0, CELLS)
                .mapToObj(cell ->
                        mainAppearance(span, cells.get(cell), edge.applyAsLong(cell), edge.applyAsLong(cell + 1)))
                .toList();
        for (int from = 0; from < CELLS; ) {
            String appearance = appearances.get(from);
            int to = from + 1;
            while (to < CELLS && appearances.get(to).equals(appearance)) {
                to++;
            }
            if (!appearance.isEmpty()) {
                Segment main = cells.subList(from, to).stream()
                        .flatMap(List::stream)
                        .filter(segment -> appearance(span, segment).equals(appearance))
                        .max(Comparator.comparingLong(Segment::duration))
                        .orElseThrow();
                html.add(
                        "<i class=\"%s\" style=\"left:%s;width:%s\"",
                        appearance.split(":")[0], Html.percent(from, CELLS), Html.percent(to - from, CELLS));
                html.add(to - from < TOOLTIP_CELLS ? "></i>" : " title=\"%s\"></i>", tooltip(main));
            }
            from = to;
        }
    }

    /** The appearance that takes most of a cell's time, or the empty string for an empty cell. */
    private String mainAppearance(int span, List<Segment> segments, long from, long to) {
        Map<String, Long> amounts = new TreeMap<>();
        segments.forEach(
                s -> amounts.merge(appearance(span, s), Math.min(to, s.end()) - Math.max(from, s.start()), Long::sum));
        return amounts.isEmpty() ? "" : Collections.max(amounts.keySet(), Comparator.comparing(amounts::get));
    }

    /**
     * A segment's CSS class. If it is behind another request, a colon and that request follow, so that neighbours with
     * different blockers are drawn apart.
     */
    private String appearance(int span, Segment segment) {
        if (segment.behind() != Spans.NONE) {
            return segment.cause().key() + " blocked:" + analysis.tree().root(segment.behind());
        }
        return segment.stateDetail() instanceof StateDetail.OwnTime && segment.owner() == span
                ? "own"
                : segment.cause().key();
    }

    private String tooltip(Segment segment) {
        Lane lane = segment.lane();
        String blocker = analysis.spans().traceId(segment.behind());
        String behind = blocker.isEmpty() ? "" : "behind request " + blocker;
        String wait = segment.waitKind().isEmpty() ? "" : "wait: " + segment.waitKind();
        String state = Words.id(segment.state())
                + (lane == null ? "" : " on " + lane.thread().name());
        return Stream.of(segment.cause().label(), behind, wait, state, Html.name(segment.detail()))
                .filter(part -> !part.isEmpty())
                .collect(Collectors.joining("; "));
    }
}
