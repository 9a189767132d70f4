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
 * The merged graph around a request, for Graphviz. It has the paths of the slowest wanted request, of those that
 * blocked it longest and of those that it delayed most. A stretch of a thread's time is one node, however many paths
 * take it.
 */
final class DotFormat {
    /** How many blockers, and how many delayed requests, are drawn at most. */
    private static final int NEIGHBOURS = 3;

    /** On one thread, segments shorter than this part of the request are folded into the one before. */
    private static final int DETAIL = 50;

    private static final List<String> INKS =
            List.of("#000000", "#0072B2", "#D55E00", "#009E73", "#CC79A7", "#E69F00", "#56B4E9");

    /** A stretch of a path on one thread; or, with no kernel data, in one span's own time. */
    private record Run(String place, long start, long end) {}

    private DotFormat() {}

    static void write(ExportJob job, Writer out) throws IOException {
        Spans spans = job.analysis().spans();
        out.write("digraph spanwake {\n  rankdir=LR; newrank=true; labelloc=t; fontname=Helvetica;\n"
                + "  node [shape=box, style=filled, fontname=Helvetica]; edge [penwidth=1.5];\n");
        Optional<Integer> slowest = IntStream.of(job.requests())
                .boxed()
                .max(Comparator.comparing(spans::isWhole).thenComparing(spans::duration));
        if (slowest.isPresent()) {
            new Drawing(job.analysis(), slowest.get(), out).write();
        }
        out.write("}\n");
    }

    /** A quoted string, in which a line feed parts lines and nothing else has a meaning. */
    private static String quote(String... lines) {
        return Stream.of(lines)
                .filter(line -> !line.isEmpty())
                .map(line -> Words.printable(line)
                        .replace("\\", "\\\\")
                        .replace("\"", "\\\"")
                        .replace("&", "&amp;"))
                .collect(Collectors.joining("\\n", "\"", "\""));
    }

    private static final class Drawing {
        private final Analysis analysis;
        private final Spans spans;
        private final int centre;
        private final Writer out;
        private final Map<String, TreeSet<Long>> cuts = new LinkedHashMap<>();
        private final Map<String, TreeMap<Long, Segment>> segments = new HashMap<>();

        Drawing(Analysis analysis, int centre, Writer out) {
            this.analysis = analysis;
            this.spans = analysis.spans();
            this.centre = centre;
            this.out = out;
        }

        void write() throws IOException {
            Map<Integer, List<Run>> paths = new LinkedHashMap<>();
            neighbourhood().forEach(request -> paths.put(request, runs(request)));
            Map<Run, String> nodes = new LinkedHashMap<>();
            int ink = 0;
            for (Map.Entry<Integer, List<Run>> path : paths.entrySet()) {
                int request = path.getKey();
                String colour = quote(INKS.get(ink++));
                String previous = "request" + ink;
                out.write("  " + previous + " [shape=oval, style=bold, color=" + colour + ", label="
                        + quote(spans.label(request), spans.traceId(request), Words.duration(spans.duration(request)))
                        + "];\n");
                for (Run run : path.getValue()) {
                    long start = run.start();
                    for (long end : requireNonNull(cuts.get(run.place())).subSet(start, false, run.end(), true)) {
                        String node = nodes.computeIfAbsent(new Run(run.place(), start, end), n -> "n" + nodes.size());
                        out.write("  " + previous + " -> " + node + " [color=" + colour + "];\n");
                        previous = node;
                        start = end;
                    }
                }
            }
            int cluster = 0;
            for (String place : cuts.keySet()) {
                out.write("  subgraph cluster" + cluster++ + " {\n    label=" + quote(place) + ";\n");
                for (Map.Entry<Run, String> node : nodes.entrySet()) {
                    if (node.getKey().place().equals(place)) {
                        out.write("    " + node.getValue() + " [" + looks(node.getKey()) + "];\n");
                    }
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

        /** Also notes where the runs cut their threads. */
        private List<Run> runs(int request) {
            long brief = spans.duration(centre) / DETAIL;
            List<Run> runs = new ArrayList<>();
            for (Segment segment : new PathSegments(analysis.graph()).of(request)) {
                String place = place(segment);
                segments.computeIfAbsent(place, p -> new TreeMap<>())
                        .merge(segment.start(), segment, (a, b) -> a.end() >= b.end() ? a : b);
                Run last = runs.isEmpty() ? null : runs.get(runs.size() - 1);
                if (last != null
                        && last.place().equals(place)
                        && (segment.duration() < brief || last.end() - last.start() < brief)) {
                    runs.set(runs.size() - 1, new Run(place, last.start(), segment.end()));
                } else {
                    runs.add(new Run(place, segment.start(), segment.end()));
                }
            }
            runs.forEach(run ->
                    cuts.computeIfAbsent(run.place(), p -> new TreeSet<>()).addAll(List.of(run.start(), run.end())));
            return runs;
        }

        private String place(Segment segment) {
            Lane lane = segment.lane();
            if (lane == null) {
                return segment.owner() == Spans.NONE ? "no known thread" : spans.label(segment.owner());
            }
            return lane.thread().name() + " (" + lane.thread().tid() + ") on "
                    + lane.host().name();
        }

        /** A node is named after the state that takes most of it, and described by that state's longest segment. */
        private String looks(Run node) {
            TreeMap<Long, Segment> ofPlace = requireNonNull(segments.get(node.place()));
            Map<State, Long> states = new TreeMap<>();
            Map<State, Segment> longest = new TreeMap<>();
            long covered = node.start();
            for (Segment segment : ofPlace.headMap(node.end()).values()) {
                long end = Math.min(segment.end(), node.end());
                if (end > covered) {
                    states.merge(segment.state(), end - covered, Long::sum);
                    longest.merge(segment.state(), segment, (a, b) -> a.duration() >= b.duration() ? a : b);
                    covered = end;
                }
            }
            State state = Collections.max(states.keySet(), Comparator.comparing(states::get));
            Segment main = requireNonNull(longest.get(state));
            boolean whole = states.size() == 1;
            long at = node.start() - spans.start(centre);
            return "fillcolor=" + quote(Colours.of(main.state()) + "80") + ", tooltip=" + quote(main.detail())
                    + ", label="
                    + quote(
                            (whole ? "" : "mainly ") + Words.id(main.state()),
                            Words.duration(node.end() - node.start()) + " at " + (at < 0 ? "" : "+")
                                    + Words.duration(at),
                            main.owner() == Spans.NONE ? "" : "for " + spans.operation(main.owner()));
        }
    }
}
