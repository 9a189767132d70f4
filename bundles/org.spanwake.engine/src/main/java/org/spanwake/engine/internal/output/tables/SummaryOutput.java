package org.spanwake.engine.internal.output.tables;

import java.io.IOException;
import java.io.Writer;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;
import org.spanwake.engine.internal.analysis.Analysis;
import org.spanwake.engine.internal.analysis.compare.CauseSampler;
import org.spanwake.engine.internal.analysis.compare.MeanAndDeviation;
import org.spanwake.engine.internal.analysis.compare.OperationProfile;
import org.spanwake.engine.internal.analysis.compare.SavedSummary;
import org.spanwake.engine.internal.analysis.findings.Finding;
import org.spanwake.engine.internal.analysis.summary.DelayLine;
import org.spanwake.engine.internal.analysis.summary.GroupTotals;
import org.spanwake.engine.internal.analysis.summary.Operation;
import org.spanwake.engine.internal.analysis.summary.RequestExplanation;
import org.spanwake.engine.internal.analysis.summary.Summary;
import org.spanwake.engine.internal.graph.State;
import org.spanwake.engine.internal.io.Json;
import org.spanwake.engine.internal.model.ClockCorrection;
import org.spanwake.engine.internal.model.Counters;
import org.spanwake.engine.internal.model.kernel.Host;
import org.spanwake.engine.internal.model.spans.SpanJoin;
import org.spanwake.engine.internal.model.spans.Spans;
import org.spanwake.engine.internal.output.Format;
import org.spanwake.engine.internal.output.Table;
import org.spanwake.engine.internal.output.TextPage;
import org.spanwake.engine.internal.path.Cause;
import org.spanwake.engine.internal.store.Sorted;
import org.spanwake.engine.internal.text.Words;

/** Writes the result of {@code spanwake summary}. CSV has a row for each operation. */
public final class SummaryOutput {
    private static final Table<GroupTotals> TIME = new Table<GroupTotals>()
            .integer("total_ns", GroupTotals::nanos)
            .times(State.ALL, Words::id, GroupTotals::in)
            .integer("other_request_ns", GroupTotals::blocked)
            .integer("flagged_count", GroupTotals::flagged);
    private static final Table<GroupTotals> CAUSES =
            new Table<GroupTotals>().times(Cause.ALL, Cause::key, GroupTotals::in);
    private static final Table<GroupTotals> GROUP = new Table<GroupTotals>()
            .integer("count", GroupTotals::requests)
            .include(TIME, group -> group)
            .include(CAUSES, group -> group);
    private static final Table<long[]> WITH_QUEUE = percentiles("with_queue_", SummaryText.PERCENTILES);
    private static final Table<Operation> OPERATION = new Table<Operation>()
            .text("service", Operation::service)
            .text("operation", Operation::name)
            .integer("count", operation -> operation.all().requests())
            .times(SummaryText.PERCENTILES, SummaryOutput::percentileName, Operation::percentile)
            .include(TIME, Operation::all)
            .include(percentiles("queued_before_", List.of(50, 95)), operation -> ifAny(operation.queuedBefore()))
            .include(CAUSES, Operation::all)
            .integer("with_queue_count", operation -> operation.latenciesWithQueue().length)
            .include(WITH_QUEUE, operation -> ifAny(operation.latenciesWithQueue()));

    private SummaryOutput() {}

    private static Table<long[]> percentiles(String prefix, List<Integer> percents) {
        return new Table<long[]>().times(percents, percent -> prefix + percentileName(percent), Sorted::percentile);
    }

    private static String percentileName(int percent) {
        return percent == 100 ? "max" : "p" + percent;
    }

    private static long @Nullable [] ifAny(long[] values) {
        return values.length == 0 ? null : values;
    }

    public static void write(Summary summary, List<Finding> findings, Format format, Writer out) throws IOException {
        switch (format) {
            case TEXT -> new SummaryText(summary, new TextPage(out)).write(findings);
            case JSON -> Json.writeDocument(document(summary, findings), out);
            case CSV -> OPERATION.write(summary.operations().stream(), format, out);
        }
    }

    private static Object document(Summary summary, List<Finding> findings) {
        Analysis analysis = summary.analysis();
        List<OperationProfile> profiles = CauseSampler.of(summary);
        List<Object> operations = IntStream.range(0, profiles.size())
                .mapToObj(i -> operation(summary.operations().get(i), profiles.get(i)))
                .toList();
        Map<String, @Nullable Object> document = Json.object("format_version", SavedSummary.FORMAT_VERSION);
        document.put("spans", summary.spanCount());
        document.put("cut_requests", summary.cutRequests());
        document.put("requests", GROUP.toMap(summary.all()));
        document.put("hosts", array(analysis.tracedHosts(), host -> host(analysis, host)));
        document.put("operations", operations);
        document.put("slowest", array(summary.slowest(), request -> request(summary, request)));
        document.put("findings", array(findings, finding -> finding(analysis.spans(), finding)));
        document.put("span_files", spanFiles(analysis.join()));
        document.put("counters", counters(analysis.counters()));
        document.put("warnings", analysis.warnings());
        return document;
    }

    public static Map<String, @Nullable Object> totals(GroupTotals requests) {
        return GROUP.toMap(requests);
    }

    /** An operation's row of the CSV, as a JSON object. */
    public static Map<String, @Nullable Object> row(Operation operation) {
        return OPERATION.toMap(operation);
    }

    private static Object spanFiles(SpanJoin join) {
        return Json.object(
                "sources", join.sources(), "spans", join.read, "joined", join.joined, "inferred", join.inferred);
    }

    static Object counters(Counters counters) {
        Map<String, Long> raised = new LinkedHashMap<>();
        counters.raised().forEach((counter, count) -> raised.put(Words.id(counter), count));
        return raised;
    }

    private static Object host(Analysis analysis, Host host) {
        ClockCorrection clock = analysis.clocks().get(host.index());
        return Json.object(
                "name", host.name(),
                "clock_basis", Words.id(clock.basis()),
                "clock_offset_ns", clock.offset(),
                "clock_drift_ppm", clock.drift() * 1e6,
                "clock_uncertainty_ns", clock.uncertainty() == ClockCorrection.UNBOUNDED ? null : clock.uncertainty());
    }

    private static Object operation(Operation operation, OperationProfile profile) {
        Map<String, @Nullable Object> object = OPERATION.toMap(operation);
        object.put("typical", GROUP.toMap(operation.typical()));
        object.put("slow", GROUP.toMap(operation.slow()));
        object.put("latency", statistics(profile.latency()));
        Map<String, Object> causes = new LinkedHashMap<>();
        profile.causes().forEach((cause, values) -> causes.put(cause, statistics(values)));
        object.put("causes", causes);
        return object;
    }

    private static Object statistics(MeanAndDeviation values) {
        return Json.object("mean_ns", values.mean(), "deviation_ns", values.deviation());
    }

    /** A request and what held it up, as the JSON has it. */
    public static Map<String, @Nullable Object> request(Summary summary, int request) {
        Spans spans = summary.analysis().spans();
        RequestExplanation explanation = summary.explanation(request);
        Function<DelayLine, Object> delay = line -> Json.object("duration_ns", line.nanos(), "text", line.text());
        return Json.object(
                "trace_id", spans.traceId(request),
                "service", spans.service(request),
                "operation", spans.operation(request),
                "start_ns", spans.start(request),
                "duration_ns", spans.duration(request),
                "quality", explanation.quality(),
                "held_up_by", array(explanation.lines(), delay));
    }

    public static Map<String, @Nullable Object> finding(Spans spans, Finding finding) {
        return Json.object(
                "id", finding.id(),
                "severity", Words.id(finding.severity()),
                "summary", finding.summary(),
                "explanation", finding.explanation(),
                "advice", finding.advice(),
                "time_lost_ns", finding.timeLost(),
                "tail_share", finding.tailShare(),
                "example_trace_ids", array(finding.examples(), spans::traceId));
    }

    /** A JSON array with an element for each item. */
    static <T> List<Object> array(List<T> items, Function<T, Object> element) {
        return items.stream().map(element).toList();
    }
}
