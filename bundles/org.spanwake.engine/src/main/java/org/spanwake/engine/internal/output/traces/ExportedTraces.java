package org.spanwake.engine.internal.output.traces;

import com.carrotsearch.hppc.IntArrayList;
import java.io.IOException;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.LongConsumer;
import java.util.function.Predicate;
import org.apache.commons.io.function.IOConsumer;
import org.spanwake.engine.internal.analysis.Analysis;
import org.spanwake.engine.internal.graph.State;
import org.spanwake.engine.internal.graph.Wait;
import org.spanwake.engine.internal.model.spans.SpanDetails;
import org.spanwake.engine.internal.model.spans.SpanDetails.Tag;
import org.spanwake.engine.internal.model.spans.SpanFlag;
import org.spanwake.engine.internal.model.spans.Spans;
import org.spanwake.engine.internal.model.spans.TraceId;
import org.spanwake.engine.internal.path.Cause;
import org.spanwake.engine.internal.path.PathAggregator;
import org.spanwake.engine.internal.text.Words;
import org.spanwake.engine.internal.totals.PathTotals;

/**
 * Builds the spans of an export, one trace at a time. Each recorded span is tagged with its path's totals, and followed
 * by the spans that are added below it.
 */
record ExportedTraces(Analysis analysis, Spans spans, PathAggregator<PathTotals> paths) {

    private static final int BATCH_SPANS = 512;

    /** Passes the spans to the sink in batches that suit a server. The list is reused. */
    static void forEachBatch(ExportJob job, IOConsumer<List<ExportedSpan>> sink) throws IOException {
        List<ExportedSpan> batch = new ArrayList<>();
        forEachSpan(job, span -> {
            batch.add(span);
            if (batch.size() == BATCH_SPANS) {
                sink.accept(batch);
                batch.clear();
            }
        });
        if (!batch.isEmpty()) {
            sink.accept(batch);
        }
    }

    static void forEachSpan(ExportJob job, IOConsumer<ExportedSpan> sink) throws IOException {
        forEach(job, trace -> {
            for (ExportedSpan span : trace) {
                sink.accept(span);
            }
        });
    }

    /** Passes the spans of each trace to the sink. No list is empty. */
    static void forEach(ExportJob job, IOConsumer<List<ExportedSpan>> sink) throws IOException {
        Spans spans = job.analysis().spans();
        ExportedTraces exporter = new ExportedTraces(
                job.analysis(), spans, PathTotals.aggregator(job.analysis().graph()));
        Map<TraceId, IntArrayList> traces = new LinkedHashMap<>();
        for (int span : job.spans()) {
            traces.computeIfAbsent(spans.trace(span), id -> new IntArrayList(2)).add(span);
        }
        LongConsumer done = job.progress().counting("Exporting traces", traces.size());
        for (IntArrayList members : traces.values()) {
            List<ExportedSpan> trace = new ArrayList<>();
            for (int span : members.toArray()) {
                if (!job.addedOnly()) {
                    trace.add(exporter.recorded(span));
                }
                job.additions().forEach(addition -> trace.addAll(addition.below(span)));
            }
            if (!trace.isEmpty()) {
                sink.accept(trace);
            }
            done.accept(1);
        }
    }

    private ExportedSpan recorded(int span) {
        SpanDetails known = analysis.join().details(spans, span);
        List<Tag> tags = new ArrayList<>(known.tags());
        Predicate<Tag> ours = tag -> tag.key().startsWith(SpanDetails.OWN_PREFIX);
        // Totals from an earlier export are kept only if the span now has no kernel data to compute them from.
        if (!spans.has(span, SpanFlag.INFERRED) || tags.stream().noneMatch(ours)) {
            tags.removeIf(ours);
            addTotals(span, tags);
        }
        List<Tag> resource = known.resource().isEmpty() ? ExportedSpan.hostOf(analysis, span) : known.resource();
        return new ExportedSpan(
                spans.trace(span),
                spans.id(span),
                spans.parent(span),
                spans.service(span),
                spans.operation(span),
                spans.start(span),
                spans.end(span),
                new SpanDetails(
                        known.kind(), tags, resource, known.logs(), known.links(), known.error(), known.follows()));
    }

    private void addTotals(int span, List<Tag> tags) {
        PathTotals totals = paths.sum(span);
        State.ALL.forEach(state -> tags.add(ExportedSpan.tag(Words.id(state) + "_ns", totals.in(state))));
        tags.add(ExportedSpan.tag("other_request_ns", totals.blocked()));
        Wait.ALL.stream()
                .filter(wait -> totals.in(wait) > 0)
                .forEach(wait -> tags.add(ExportedSpan.tag(wait.key() + "_ns", totals.in(wait))));
        long queued = analysis.queued().get(span);
        if (queued >= 0) {
            tags.add(ExportedSpan.tag("queued_before_ns", queued));
        }
        if (totals.topBlocker() != Spans.NONE) {
            tags.add(ExportedSpan.tag("top_blocker_trace_id", spans.traceId(totals.topBlocker())));
        }
        if (totals.flags(spans, span) != 0) {
            tags.add(ExportedSpan.tag("quality", totals.quality(spans, span)));
        }
        Cause.ALL.stream()
                .filter(cause -> totals.in(cause) > 0)
                .forEach(cause -> tags.add(ExportedSpan.tag(cause.key() + "_ns", totals.in(cause))));
    }
}
