package org.spanwake.engine.internal.source.spanfile;

import static java.util.Objects.requireNonNull;

import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalLong;
import org.jspecify.annotations.Nullable;
import org.spanwake.engine.internal.model.Counter;
import org.spanwake.engine.internal.model.Counters;
import org.spanwake.engine.internal.model.spans.FileSpan;
import org.spanwake.engine.internal.model.spans.SpanDetails.Kind;
import org.spanwake.engine.internal.model.spans.SpanDetails.Note;
import org.spanwake.engine.internal.model.spans.TraceId;

/** Groups the records of span files into traces. It merges records of the same span, and finds each span's parent. */
final class TraceAssembler {
    private TraceAssembler() {}

    /** Returns the spans of each trace. A 64-bit trace id is widened to the 128-bit id that ends in it, if one does. */
    static List<List<FileSpan>> of(List<FileSpan> records, Counters counters) {
        Map<Long, Long> upperHalves = new HashMap<>();
        records.stream()
                .filter(span -> span.trace.high() != 0)
                .forEach(
                        span -> upperHalves.merge(span.trace.low(), span.trace.high(), (a, b) -> a.equals(b) ? a : 0L));
        Map<TraceId, List<FileSpan>> traces = new LinkedHashMap<>();
        for (FileSpan span : records) {
            if (span.trace.high() == 0 && upperHalves.containsKey(span.trace.low())) {
                // A service that knows only 64-bit ids passes on the lower half.
                span.trace = new TraceId(upperHalves.get(span.trace.low()), span.trace.low());
            }
            traces.computeIfAbsent(span.trace, trace -> new ArrayList<>()).add(span);
        }
        return traces.values().stream()
                .map(trace -> assemble(trace, counters))
                .filter(trace -> !trace.isEmpty())
                .toList();
    }

    private static List<FileSpan> assemble(List<FileSpan> records, Counters counters) {
        Map<Long, List<FileSpan>> byId = new LinkedHashMap<>();
        // Records without a time come last, when all the spans that they could belong to are known.
        records.sort(Comparator.comparing(record -> record.start == FileSpan.NO_TIME));
        for (FileSpan record : records) {
            List<FileSpan> withSameId = byId.computeIfAbsent(record.id, id -> new ArrayList<>(1));
            Optional<FileSpan> same =
                    withSameId.stream().filter(record::isSameSpanAs).findFirst();
            if (same.isPresent()) {
                same.get().absorb(record);
                counters.raise(Counter.MERGED_SPAN_RECORDS);
            } else {
                withSameId.add(record);
            }
        }
        byId.values().forEach(withSameId -> withSameId.sort(Comparator.comparing(TraceAssembler::isReceiver)));
        List<FileSpan> spans = byId.values().stream().flatMap(List::stream).toList();
        for (FileSpan span : spans) {
            FileSpan sender = requireNonNull(byId.get(span.id)).get(0);
            span.parent = span != sender && isReceiver(span)
                    ? sender
                    : parentAmong(span, byId.getOrDefault(span.parentId == span.id ? 0 : span.parentId, List.of()));
            takeTimesFromLogs(span);
        }
        return fillMissingStarts(spans, counters);
    }

    private static boolean isReceiver(FileSpan span) {
        return span.shared || span.kind == Kind.SERVER || span.kind == Kind.CONSUMER;
    }

    /**
     * Chooses a parent among spans with the same id: the receiver, unless only the sender is in the child's service.
     */
    private static @Nullable FileSpan parentAmong(FileSpan child, List<FileSpan> candidates) {
        Comparator<FileSpan> likelihood = Comparator.comparing(child::sharesClockWith)
                .thenComparing(candidate -> candidate.service.equals(child.service))
                .thenComparing(TraceAssembler::isReceiver)
                .thenComparing(candidate -> candidate.start <= child.start)
                .thenComparing(candidate -> candidate.start);
        return candidates.stream().max(likelihood).orElse(null);
    }

    private static void takeTimesFromLogs(FileSpan span) {
        if (span.start == FileSpan.NO_TIME && !span.logs.isEmpty()) {
            span.start = span.logs.stream().mapToLong(Note::time).min().orElseThrow();
            span.undated = true;
        }
        for (Note note : span.logs) {
            if (span.duration == FileSpan.NO_TIME && !span.undated && ZipkinRecords.closes(note, span.kind)) {
                span.duration = note.time() < span.start ? FileSpan.NO_TIME : note.time() - span.start;
            }
        }
    }

    /** Gives a span with no start, which Zipkin allows, its parent's or its trace's. Drops a trace with no times. */
    private static List<FileSpan> fillMissingStarts(List<FileSpan> spans, Counters counters) {
        OptionalLong earliest = spans.stream()
                .mapToLong(span -> span.start)
                .filter(start -> start != FileSpan.NO_TIME)
                .min();
        if (earliest.isEmpty()) {
            counters.raise(Counter.BAD_SPAN_RECORDS, "trace " + spans.get(0).trace + " has no time in any span");
            counters.raise(Counter.BAD_SPAN_RECORDS, spans.size() - 1);
            return List.of();
        }
        for (FileSpan span : spans) {
            if (span.start == FileSpan.NO_TIME) {
                span.start = Math.max(earliest.getAsLong(), span.parent == null ? 0 : span.parent.start);
                span.undated = true;
            }
        }
        return spans;
    }
}
