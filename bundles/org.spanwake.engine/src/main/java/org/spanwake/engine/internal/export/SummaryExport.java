package org.spanwake.engine.internal.export;

import java.io.IOException;
import java.io.Writer;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;
import org.spanwake.engine.internal.analysis.Analysis;
import org.spanwake.engine.internal.column.IntColumn;
import org.spanwake.engine.internal.column.LongColumn;
import org.spanwake.engine.internal.column.Sorted;
import org.spanwake.engine.internal.compare.Profile;
import org.spanwake.engine.internal.compare.Profiler;
import org.spanwake.engine.internal.compare.SavedSummary;
import org.spanwake.engine.internal.compare.Spread;
import org.spanwake.engine.internal.findings.Finding;
import org.spanwake.engine.internal.findings.Findings;
import org.spanwake.engine.internal.graph.State;
import org.spanwake.engine.internal.hosts.ClockCorrection;
import org.spanwake.engine.internal.hosts.Host;
import org.spanwake.engine.internal.path.Cause;
import org.spanwake.engine.internal.recording.Counters;
import org.spanwake.engine.internal.summary.Operation;
import org.spanwake.engine.internal.summary.Summary;
import org.spanwake.engine.internal.summary.Tally;
import org.spanwake.engine.internal.sync.Spans;
import org.spanwake.engine.internal.text.Words;

/** The summary in each format. As CSV it is a row for each operation. */
public final class SummaryExport {

    private SummaryExport() {}

    public static void write(Summary summary, Format format, Writer out) throws IOException {
        write(summary, Findings.of(summary), format, out);
    }

    public static void write(Summary summary, List<Finding> findings, Format format, Writer out) throws IOException {
        switch (format) {
            case TEXT -> new SummaryText(summary, out).write(findings);
            case JSON -> JsonValues.writeDocument(document(summary, findings), out);
            case CSV -> {
                Operation blank = new Operation(
                        "",
                        "",
                        new IntColumn(),
                        new LongColumn(),
                        new long[0],
                        new long[0],
                        new Tally(),
                        new Tally(),
                        new Tally(),
                        new Tally());
                try (Rows rows = Rows.open(format, List.copyOf(figures(blank).keySet()), out)) {
                    for (Operation operation : summary.operations()) {
                        rows.row(new ArrayList<>(figures(operation).values()));
                    }
                }
            }
        }
    }

    private static Map<String, @Nullable Object> figures(Operation operation) {
        long[] queued = operation.queuedBefore();
        Map<String, @Nullable Object> figures = JsonValues.object(
                "service", operation.service(),
                "operation", operation.name(),
                "count", operation.all().requests(),
                "p50_ns", operation.percentile(50),
                "p95_ns", operation.percentile(95),
                "p99_ns", operation.percentile(99),
                "max_ns", operation.percentile(100));
        figures.putAll(time(operation.all()));
        figures.put("queued_before_p50_ns", queued.length == 0 ? null : Sorted.percentile(queued, 50));
        figures.put("queued_before_p95_ns", queued.length == 0 ? null : Sorted.percentile(queued, 95));
        figures.putAll(causes(operation.all()));
        long[] latencies = operation.latenciesWithQueue();
        figures.put("with_queue_count", latencies.length);
        for (int percent : new int[] {50, 95, 99, 100}) {
            figures.put(
                    "with_queue_" + (percent == 100 ? "max" : "p" + percent) + "_ns",
                    latencies.length == 0 ? null : Sorted.percentile(latencies, percent));
        }
        return figures;
    }

    private static Map<String, @Nullable Object> time(Tally tally) {
        Map<String, @Nullable Object> time = JsonValues.object("count", tally.requests(), "total_ns", tally.nanos());
        State.ALL.forEach(state -> time.put(Words.id(state) + "_ns", tally.in(state)));
        time.put("other_request_ns", tally.blocked());
        time.put("flagged_count", tally.flagged());
        return time;
    }

    private static Map<String, @Nullable Object> causes(Tally tally) {
        Map<String, @Nullable Object> causes = new LinkedHashMap<>();
        Cause.ALL.forEach(cause -> causes.put(cause.key() + "_ns", tally.in(cause)));
        return causes;
    }

    private static Object timeAndCauses(Tally tally) {
        Map<String, @Nullable Object> both = time(tally);
        both.putAll(causes(tally));
        return both;
    }

    private static Object document(Summary summary, List<Finding> findings) {
        Analysis analysis = summary.analysis();
        List<Profile> profiles = Profiler.of(summary);
        return JsonValues.object(
                "format_version",
                SavedSummary.FORMAT_VERSION,
                "spans",
                summary.spanCount(),
                "cut_requests",
                summary.cutRequests(),
                "requests",
                timeAndCauses(summary.all()),
                "hosts",
                analysis.tracedHosts().stream()
                        .map(host -> host(host, analysis.clocks().get(host.index())))
                        .toList(),
                "operations",
                IntStream.range(0, profiles.size())
                        .mapToObj(i -> operation(summary.operations().get(i), profiles.get(i)))
                        .toList(),
                "slowest",
                summary.slowest().stream()
                        .map(request -> request(summary, request))
                        .toList(),
                "findings",
                findings.stream()
                        .map(finding -> finding(analysis.spans(), finding))
                        .toList(),
                "span_files",
                JsonValues.object(
                        "sources",
                        analysis.join().sources(),
                        "spans",
                        analysis.join().read(),
                        "joined",
                        analysis.join().joined(),
                        "inferred",
                        analysis.join().inferred()),
                "counters",
                counters(analysis.counters()),
                "warnings",
                analysis.warnings());
    }

    static Object counters(Counters counters) {
        Map<String, Long> raised = new LinkedHashMap<>();
        counters.raised().forEach((counter, count) -> raised.put(Words.id(counter), count));
        return raised;
    }

    private static Object host(Host host, ClockCorrection clock) {
        return JsonValues.object(
                "name", host.name(),
                "clock_basis", Words.id(clock.basis()),
                "clock_offset_ns", clock.offset(),
                "clock_drift_ppm", clock.drift() * 1e6,
                "clock_uncertainty_ns", clock.uncertainty() == ClockCorrection.UNBOUNDED ? null : clock.uncertainty());
    }

    private static Object operation(Operation operation, Profile profile) {
        Map<String, @Nullable Object> object = figures(operation);
        object.put("typical", timeAndCauses(operation.typical()));
        object.put("slow", timeAndCauses(operation.slow()));
        object.put("latency", spread(profile.latency()));
        Map<String, Object> causes = new LinkedHashMap<>();
        profile.causes().forEach((cause, spread) -> causes.put(cause, spread(spread)));
        object.put("causes", causes);
        return object;
    }

    private static Object spread(Spread spread) {
        return JsonValues.object("mean_ns", spread.mean(), "deviation_ns", spread.deviation());
    }

    private static Object request(Summary summary, int request) {
        Spans spans = summary.analysis().spans();
        return JsonValues.object(
                "trace_id", spans.traceId(request),
                "service", spans.service(request),
                "operation", spans.operation(request),
                "start_ns", spans.start(request),
                "duration_ns", spans.duration(request),
                "quality", summary.account(request).quality(),
                "held_up_by",
                        summary.account(request).holdUps().stream()
                                .map(holdUp -> JsonValues.object("duration_ns", holdUp.nanos(), "text", holdUp.text()))
                                .toList());
    }

    static Map<String, @Nullable Object> finding(Spans spans, Finding finding) {
        return JsonValues.object(
                "id", finding.id(),
                "severity", Words.id(finding.severity()),
                "summary", finding.summary(),
                "explanation", finding.explanation(),
                "advice", finding.advice(),
                "time_lost_ns", finding.timeLost(),
                "tail_share", finding.tailShare(),
                "example_trace_ids",
                        finding.examples().stream().map(spans::traceId).toList());
    }
}
