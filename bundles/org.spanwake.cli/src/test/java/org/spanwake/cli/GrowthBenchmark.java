package org.spanwake.cli;

import java.io.IOException;
import java.io.StringWriter;
import java.io.Writer;
import java.lang.management.ManagementFactory;
import java.lang.management.ThreadMXBean;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import org.spanwake.engine.internal.analysis.Analysis;
import org.spanwake.engine.internal.analysis.findings.Findings;
import org.spanwake.engine.internal.analysis.search.RequestSearch;
import org.spanwake.engine.internal.analysis.summary.Summarizer;
import org.spanwake.engine.internal.analysis.summary.Summary;
import org.spanwake.engine.internal.graph.MergedGraph;
import org.spanwake.engine.internal.io.Progress;
import org.spanwake.engine.internal.path.PathAggregator;
import org.spanwake.engine.internal.path.PathCursor;
import org.spanwake.engine.internal.path.PathSegments;
import org.spanwake.engine.internal.pipeline.Pipeline;
import org.spanwake.engine.internal.totals.PathTotals;
import org.spanwake.engine.internal.totals.RequestTable;
import org.spanwake.engine.internal.totals.ReverseLinks;

/**
 * Times each subcommand and format, and the engine's calls behind each view, on a small and a large recording of one
 * shape. All runs in one JVM, after a warm-up. The time is the CPU time of one thread, so the JVM must be told that it
 * has one processor. releng/benchmark-growth runs it.
 */
final class GrowthBenchmark {
    private static final int MOST_RATIO = 11;
    private static final int SMALL_RUNS = 3;

    /** About as many rows as a time graph shows at once. */
    private static final int VISIBLE_ROWS = 30;

    /** The outputs whose own size is quadratic, each with the shapes for which it is. */
    private static final Map<String, String> QUADRATIC = Map.of(
            "path( -f .*)?|export -f perfetto", ".*lock|mutex|pool|worker|carrier|.*depth",
            "path --trace|export -f folded", ".*depth");

    private static final List<String> COMMANDS = List.of(
            "summary",
            "summary -f csv",
            "summary -f json",
            "summary -f html",
            "summary --syscalls",
            "spans",
            "spans -f csv",
            "spans -f json",
            "path",
            "path -f csv",
            "path -f json",
            "path --trace",
            "path --waits",
            "path --waits -f csv",
            "path --waits -f json",
            "export -f otlp",
            "export -f otlp --syscalls",
            "export -f jaeger",
            "export -f zipkin",
            "export -f perfetto",
            "export -f perfetto-waits",
            "export -f folded",
            "export -f dot",
            "export -f bulk",
            "syscalls",
            "syscalls --by thread,operation",
            "syscalls --findings",
            "check",
            "compare");

    /** A recording, analysed as the views get it. */
    private record Opened(Path folder, Summary summary, RequestTable table) {
        static Opened of(Path folder) throws IOException {
            Analysis analysis = Pipeline.analyze(List.of(folder), Progress.NONE);
            return new Opened(
                    folder,
                    Summarizer.summarize(analysis, Progress.NONE),
                    new RequestTable(analysis.graph(), Progress.NONE));
        }

        MergedGraph graph() {
            return summary.analysis().graph();
        }

        int slowest() {
            return summary.slowest().get(0);
        }
    }

    private GrowthBenchmark() {}

    /**
     * The arguments are a pattern of what to time, the two sizes, and a folder for each shape. Exits with 1 for a miss.
     */
    public static void main(String[] arguments) throws IOException {
        Map<String, Consumer<Opened>> tasks = views();
        COMMANDS.forEach(command -> tasks.put(command, opened -> run(command, opened)));
        tasks.keySet().removeIf(name -> !name.matches(arguments[0]));
        int misses = 0;
        for (String shape : List.of(arguments).subList(3, arguments.length)) {
            misses += measure(tasks, Opened.of(Path.of(shape, arguments[1])), Opened.of(Path.of(shape, arguments[2])));
        }
        System.out.println("\nAbove " + MOST_RATIO + ": " + misses);
        System.exit(misses == 0 ? 0 : 1);
    }

    private static int measure(Map<String, Consumer<Opened>> all, Opened small, Opened large) {
        String shape = small.folder.getParent().getFileName().toString();
        Map<String, Consumer<Opened>> tasks = new LinkedHashMap<>(all);
        boolean hasCalls = Main.run(Writer.nullWriter(), Writer.nullWriter(), "syscalls", small.folder.toString()) == 0;
        tasks.keySet().removeIf(name -> !hasCalls && name.matches(".*(syscalls|bulk).*"));
        tasks.keySet().removeIf(name -> shape.startsWith("file") && name.equals("check"));
        QUADRATIC.forEach(
                (names, shapes) -> tasks.keySet().removeIf(name -> name.matches(names) && shape.matches(shapes)));
        tasks.values().forEach(task -> task.accept(small));
        System.out.printf("%n%-34s%10s%10s%8s%n", shape, "small, ms", "large, ms", "ratio");
        int misses = 0;
        for (Map.Entry<String, Consumer<Opened>> task : tasks.entrySet()) {
            // Noise only adds time, so a ratio that seems too high is measured again, and the least of each time
            // counts.
            double largeMs = Double.MAX_VALUE;
            double smallMs = Double.MAX_VALUE;
            for (int round = 0; round == 0 || (round < 2 && largeMs > MOST_RATIO * smallMs); round++) {
                largeMs = Math.min(largeMs, milliseconds(task.getValue(), large));
                for (int run = 0; run < SMALL_RUNS; run++) {
                    smallMs = Math.min(smallMs, milliseconds(task.getValue(), small));
                }
            }
            boolean missed = largeMs > MOST_RATIO * smallMs;
            misses += missed ? 1 : 0;
            System.out.printf(
                    Locale.ROOT,
                    "  %-32s%10.1f%10.1f%8.1f%s%n",
                    task.getKey(),
                    smallMs,
                    largeMs,
                    largeMs / smallMs,
                    missed ? " *" : "");
        }
        return misses;
    }

    private static double milliseconds(Consumer<Opened> task, Opened opened) {
        ThreadMXBean threads = ManagementFactory.getThreadMXBean();
        long start = threads.getCurrentThreadCpuTime();
        task.accept(opened);
        return (threads.getCurrentThreadCpuTime() - start) / 1e6;
    }

    private static void run(String command, Opened opened) {
        List<String> words = new ArrayList<>(List.of(command.split(" ")));
        if (command.endsWith("--trace")) {
            words.add(opened.graph().spans().traceId(opened.slowest()));
        } else if (command.equals("compare")) {
            words.add(opened.folder.toString());
        }
        words.add(opened.folder.toString());
        StringWriter err = new StringWriter();
        // Made-up recordings lack some events, so check finds them unfit.
        if (Main.run(Writer.nullWriter(), err, words.toArray(String[]::new)) != 0
                && !err.toString().isEmpty()) {
            throw new IllegalStateException(words + " failed: " + err);
        }
    }

    private static Map<String, Consumer<Opened>> views() {
        Map<String, Consumer<Opened>> views = new LinkedHashMap<>();
        views.put("view: Requests, Latency", opened -> new RequestTable(opened.graph(), Progress.NONE));
        views.put("view: Findings", opened -> Findings.of(opened.summary));
        views.put(
                "view: search",
                opened -> new RequestSearch(opened.summary.analysis(), opened.table).find("get cause=lock"));
        views.put(
                "view: Path Summary",
                opened -> opened.table.sum(
                        IntStream.range(0, opened.graph().tree().requestColumn().size())
                                .toArray()));
        views.put("view: Request Timeline", opened -> {
            PathCursor cursor = new PathCursor(opened.graph());
            opened.graph()
                    .tree()
                    .inOrder()
                    .skip(opened.graph().spans().size() / 2)
                    .limit(VISIBLE_ROWS)
                    .forEach(span -> PathAggregator.addPlainly(new PathTotals(), cursor.walk(span)));
        });
        views.put(
                "view: Critical Path",
                opened -> new ReverseLinks(opened.graph())
                        .requestsSharing(new PathCursor(opened.graph()).walk(opened.slowest())));
        views.put("view: Details", opened -> new PathSegments(opened.graph()).of(opened.slowest()));
        views.put("view: whom it delayed", opened -> new ReverseLinks(opened.graph()).delayedBy(opened.slowest()));
        return views;
    }
}
