package org.spanwake.engine.internal.output.traces;

import static java.util.Objects.requireNonNull;

import com.carrotsearch.hppc.cursors.IntLongCursor;
import java.io.IOException;
import java.io.Writer;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.spanwake.engine.internal.analysis.Analysis;
import org.spanwake.engine.internal.graph.Lane;
import org.spanwake.engine.internal.graph.State;
import org.spanwake.engine.internal.model.spans.Spans;
import org.spanwake.engine.internal.output.Colours;
import org.spanwake.engine.internal.path.PathSegments;
import org.spanwake.engine.internal.path.Segment;
import org.spanwake.engine.internal.text.Words;
import org.spanwake.engine.internal.totals.Amounts;
import org.spanwake.engine.internal.totals.PathTotals;
import org.spanwake.engine.internal.totals.ReverseLinks;

/**
 * Writes the merged graph around one request for Graphviz. It shows the paths of the slowest wanted request, of those
 * that blocked it longest and of those that it delayed most. An interval of a thread's time is one node, however many
 * paths pass through it.
 */
final class DotFormat {
    /** How many blockers, and how many delayed requests, are drawn at most. */
    private static final int NEIGHBOURS = 3;

    /** A segment shorter than 1/50 of the central request is folded into its neighbour on the same thread. */
    private static final int BRIEF_DIVISOR = 50;

    private static final List<String> PATH_COLOURS =
            List.of("#000000", "#0072B2", "#D55E00", "#009E73", "#CC79A7", "#E69F00", "#56B4E9");

    /** An interval of a path in one cluster of the drawing. A cluster is a thread, or a span with no kernel data. */
    private record Run(String cluster, long start, long end) {}

    private final Analysis analysis;
    private final Spans spans;

    /** The request that the graph is drawn around. */
    private final int centre;

    /** For each cluster, the times at which one of its nodes starts or ends. */
    private final Map<String, TreeSet<Long>> boundaries = new LinkedHashMap<>();

    /** For each cluster, the segments of all paths by their start. */
    private final Map<String, TreeMap<Long, Segment>> segments = new HashMap<>();

    private DotFormat(Analysis analysis, int centre) {
        this.analysis = analysis;
        this.spans = analysis.spans();
        this.centre = centre;
    }

    static void write(ExportJob job, Writer out) throws IOException {
        Spans spans = job.analysis().spans();
        out.write("digraph spanwake {\n  rankdir=LR; newrank=true; labelloc=t; fontname=Helvetica;\n"
                + "  node [shape=box, style=filled, fontname=Helvetica]; edge [penwidth=1.5];\n");
        Optional<Integer> slowest = IntStream.of(job.requests())
                .boxed()
                .max(Comparator.comparing(spans::isWhole).thenComparing(spans::duration));
        if (slowest.isPresent()) {
            new DotFormat(job.analysis(), slowest.get()).draw(out);
        }
        out.write("}\n");
    }

    /** Quotes the lines of a label for Graphviz, and escapes all that has a meaning there. Empty lines are left out. */
    private static String quote(String... lines) {
        return Stream.of(lines)
                .filter(line -> !line.isEmpty())
                .map(line -> Words.printable(line)
                        .replace("\\", "\\\\")
                        .replace("\"", "\\\"")
                        .replace("&", "&amp;"))
                .collect(Collectors.joining("\\n", "\"", "\""));
    }

    private void draw(Writer out) throws IOException {
        Map<Integer, List<Run>> paths = new LinkedHashMap<>();
        neighbourhood().forEach(request -> paths.put(request, runs(request)));
        Map<Run, String> nodes = new LinkedHashMap<>();
        int pathNumber = 0;
        for (Map.Entry<Integer, List<Run>> path : paths.entrySet()) {
            int request = path.getKey();
            String colour = quote(PATH_COLOURS.get(pathNumber++));
            String previous = "request" + pathNumber;
            out.write("  " + previous + " [shape=oval, style=bold, color=" + colour + ", label="
                    + quote(spans.label(request), spans.traceId(request), Words.duration(spans.duration(request)))
                    + "];\n");
            for (Run run : path.getValue()) {
                long start = run.start();
                for (long end : requireNonNull(boundaries.get(run.cluster())).subSet(start, false, run.end(), true)) {
                    String node = nodes.computeIfAbsent(new Run(run.cluster(), start, end), n -> "n" + nodes.size());
                    out.write("  " + previous + " -> " + node + " [color=" + colour + "];\n");
                    previous = node;
                    start = end;
                }
            }
        }
        Map<String, List<Run>> byCluster = nodes.keySet().stream().collect(Collectors.groupingBy(Run::cluster));
        int clusterNumber = 0;
        for (String cluster : boundaries.keySet()) {
            out.write("  subgraph cluster" + clusterNumber++ + " {\n    label=" + quote(cluster) + ";\n");
            TreeMap<Long, Segment> byEnd = byEnd(cluster);
            for (Run node : byCluster.getOrDefault(cluster, List.of())) {
                out.write("    " + nodes.get(node) + " [" + attributes(node, byEnd) + "];\n");
            }
            out.write("  }\n");
        }
    }

    private Set<Integer> neighbourhood() {
        PathTotals totals = PathTotals.aggregator(analysis.graph()).sum(centre);
        Map<Integer, Long> blockers = new TreeMap<>();
        for (IntLongCursor blocker : totals.byBlocker()) {
            blockers.put(blocker.key, blocker.value);
        }
        Set<Integer> requests = new LinkedHashSet<>(List.of(centre));
        for (Map<Integer, Long> others : List.of(blockers, new ReverseLinks(analysis.graph()).delayedBy(centre))) {
            Amounts.largestFirst(others).keySet().stream().limit(NEIGHBOURS).forEach(requests::add);
        }
        return requests;
    }

    /** Splits a request's path into runs, and adds to {@link #boundaries} and {@link #segments}. */
    private List<Run> runs(int request) {
        long brief = spans.duration(centre) / BRIEF_DIVISOR;
        List<Run> runs = new ArrayList<>();
        for (Segment segment : new PathSegments(analysis.graph()).of(request)) {
            String cluster = cluster(segment);
            segments.computeIfAbsent(cluster, p -> new TreeMap<>())
                    .merge(segment.start(), segment, (a, b) -> a.end() >= b.end() ? a : b);
            Run last = runs.isEmpty() ? null : runs.get(runs.size() - 1);
            if (last != null
                    && last.cluster().equals(cluster)
                    && (segment.duration() < brief || last.end() - last.start() < brief)) {
                runs.set(runs.size() - 1, new Run(cluster, last.start(), segment.end()));
            } else {
                runs.add(new Run(cluster, segment.start(), segment.end()));
            }
        }
        runs.forEach(run -> boundaries
                .computeIfAbsent(run.cluster(), p -> new TreeSet<>())
                .addAll(List.of(run.start(), run.end())));
        return runs;
    }

    private String cluster(Segment segment) {
        Lane lane = segment.lane();
        if (lane == null) {
            return segment.owner() == Spans.NONE ? "no known thread" : spans.label(segment.owner());
        }
        return lane.thread().name() + " (" + lane.thread().idText() + ") on "
                + lane.host().name();
    }

    /** A cluster's segments by their end, without those that lie inside an earlier one. */
    private TreeMap<Long, Segment> byEnd(String cluster) {
        TreeMap<Long, Segment> byEnd = new TreeMap<>();
        for (Segment segment : requireNonNull(segments.get(cluster)).values()) {
            if (byEnd.isEmpty() || segment.end() > byEnd.lastKey()) {
                byEnd.put(segment.end(), segment);
            }
        }
        return byEnd;
    }

    /** A node's colour, tooltip and label, taken from the longest segment of the state that has most of its time. */
    private String attributes(Run node, TreeMap<Long, Segment> byEnd) {
        Map<State, Long> states = new TreeMap<>();
        Map<State, Segment> longest = new TreeMap<>();
        long covered = node.start();
        for (Segment segment : byEnd.tailMap(node.start(), false).values()) {
            if (segment.start() >= node.end() || covered == node.end()) {
                break;
            }
            long end = Math.min(segment.end(), node.end());
            states.merge(segment.state(), end - covered, Long::sum);
            longest.merge(segment.state(), segment, (a, b) -> a.duration() >= b.duration() ? a : b);
            covered = end;
        }
        State state = Collections.max(states.keySet(), Comparator.comparing(states::get));
        Segment main = requireNonNull(longest.get(state));
        long at = node.start() - spans.start(centre);
        String title = (states.size() == 1 ? "" : "mainly ") + Words.id(state);
        String time = Words.duration(node.end() - node.start()) + " at " + (at < 0 ? "" : "+") + Words.duration(at);
        String owner = main.owner() == Spans.NONE ? "" : "for " + spans.operation(main.owner());
        return "fillcolor=" + quote(Colours.of(state) + "80") + ", tooltip=" + quote(main.detail()) + ", label="
                + quote(title, time, owner);
    }
}
