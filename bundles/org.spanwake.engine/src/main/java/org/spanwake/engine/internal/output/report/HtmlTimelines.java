package org.spanwake.engine.internal.output.report;

import java.io.IOException;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.Deque;
import java.util.LinkedHashMap;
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

/** A request's spans, each as a row that is coloured by its critical path. */
final class HtmlTimelines {
    private static final int MOST_REQUESTS = 8;
    private static final int MOST_SPANS = 20;

    /** A row is drawn in this many cells, each in the colour that most of its time has. */
    private static final int CELLS = 300;

    /** Only a run of this many cells gets a tooltip. */
    private static final int NAMED_CELLS = 6;

    private final Analysis analysis;
    private final Spans spans;
    private final Html html;

    HtmlTimelines(Analysis analysis, Html html) {
        this.analysis = analysis;
        this.spans = analysis.spans();
        this.html = html;
    }

    /** The slowest requests, and the first example of each of the main findings. */
    static List<Integer> choose(Summary summary, List<Finding> findings) {
        return Stream.concat(
                        summary.slowest().stream(),
                        findings.stream().flatMap(f -> f.examples().stream().limit(1)))
                .distinct()
                .limit(MOST_REQUESTS)
                .toList();
    }

    void write(int request, RequestExplanation account) throws IOException {
        html.add(
                "<section class=\"request\" id=\"r%s\"><h3>%s, %s <code>%s</code>%s</h3><ul>",
                request,
                Html.name(spans.label(request)),
                Words.duration(spans.duration(request)),
                spans.traceId(request),
                SpanOutput.flags(account.quality()));
        for (DelayLine holdUp : account.holdUps()) {
            html.add("<li><b>%s</b> %s</li>", Words.duration(holdUp.nanos()), holdUp.text());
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
        for (Map.Entry<Integer, Integer> span : depths.entrySet()) {
            if (longest.contains(span.getKey())) {
                html.add(
                        "<tr><td class=\"name\" style=\"padding-left:%sem\" title=\"%s\">%2$s<td"
                                + " class=\"n\">%s<td class=\"wide\"><div class=\"lane\">",
                        Math.min(span.getValue(), 12) * 0.5,
                        Html.name(spans.label(span.getKey())),
                        Words.duration(spans.duration(span.getKey())));
                row(span.getKey(), spans.start(request), spans.duration(request));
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
        List<String> looks = IntStream.range(0, CELLS)
                .mapToObj(cell -> mainLook(span, cells.get(cell), edge.applyAsLong(cell), edge.applyAsLong(cell + 1)))
                .toList();
        for (int from = 0; from < CELLS; ) {
            String look = looks.get(from);
            int to = from + 1;
            while (to < CELLS && looks.get(to).equals(look)) {
                to++;
            }
            if (!look.isEmpty()) {
                Segment main = cells.subList(from, to).stream()
                        .flatMap(List::stream)
                        .filter(segment -> look(span, segment).equals(look))
                        .max(Comparator.comparingLong(Segment::duration))
                        .orElseThrow();
                html.add(
                        "<i class=\"%s\" style=\"left:%s;width:%s\"",
                        look.split(":")[0], Html.percent(from, CELLS), Html.percent(to - from, CELLS));
                html.add(to - from < NAMED_CELLS ? "></i>" : " title=\"%s\"></i>", tooltip(main));
            }
            from = to;
        }
    }

    private String mainLook(int span, List<Segment> segments, long from, long to) {
        Map<String, Long> amounts = new TreeMap<>();
        segments.forEach(
                s -> amounts.merge(look(span, s), Math.min(to, s.end()) - Math.max(from, s.start()), Long::sum));
        return amounts.entrySet().stream()
                .max(Map.Entry.comparingByValue())
                .map(Map.Entry::getKey)
                .orElse("");
    }

    /** A style, and after a colon what sets the segment apart from neighbours of that style. */
    private String look(int span, Segment segment) {
        if (segment.behind() != Spans.NONE) {
            return segment.cause().key() + " blocked:" + analysis.tree().root(segment.behind());
        }
        return segment.stateDetail() instanceof StateDetail.OwnTime && segment.owner() == span
                ? "own"
                : segment.cause().key();
    }

    private String tooltip(Segment segment) {
        Lane lane = segment.lane();
        return Stream.of(
                        segment.cause().label(),
                        segment.behind() != Spans.NONE ? "behind request " + spans.traceId(segment.behind()) : "",
                        segment.waitKind().isEmpty() ? "" : "wait: " + segment.waitKind(),
                        Words.id(segment.state())
                                + (lane == null ? "" : " on " + lane.thread().name()),
                        Html.name(segment.detail()))
                .filter(part -> !part.isEmpty())
                .collect(Collectors.joining("; "));
    }
}
