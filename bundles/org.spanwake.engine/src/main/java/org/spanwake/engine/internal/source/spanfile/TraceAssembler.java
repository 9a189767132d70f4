package org.spanwake.engine.internal.source.spanfile;

import static java.util.Objects.requireNonNull;

import java.util.ArrayList;
import java.util.Collections;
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

/** Makes traces of records: merges the pieces of each span, and finds its parent where several spans have one id. */
final class TraceAssembler {
    private TraceAssembler() {}

    /** The spans of each trace, all with its longest id. */
    static List<List<FileSpan>> of(List<FileSpan> records, Counters counters) {
        Map<Long, Long> highs = new HashMap<>();
        records.stream()
                .filter(span -> span.trace.high() != 0)
                .forEach(span -> highs.merge(span.trace.low(), span.trace.high(), (a, b) -> a.equals(b) ? a : 0L));
        Map<TraceId, List<FileSpan>> traces = new LinkedHashMap<>();
        for (FileSpan span : records) {
            if (span.trace.high() == 0 && highs.containsKey(span.trace.low())) {
                // A service that knows only 64-bit ids passes on the lower half.
                span.trace = new TraceId(highs.get(span.trace.low()), span.trace.low());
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
        // Pieces without a time come last, when all the spans that they could belong to are known.
        records.sort(Comparator.comparing(record -> record.start == FileSpan.NO_TIME));
        for (FileSpan record : records) {
            List<FileSpan> namesakes = byId.computeIfAbsent(record.id, id -> new ArrayList<>(1));
            Optional<FileSpan> same =
                    namesakes.stream().filter(record::isSameSpanAs).findFirst();
            if (same.isPresent()) {
                same.get().absorb(record);
                counters.raise(Counter.MERGED_SPAN_RECORDS);
            } else {
                namesakes.add(record);
            }
        }
        byId.values().forEach(namesakes -> namesakes.sort(Comparator.comparing(TraceAssembler::isReceiver)));
        List<FileSpan> spans = byId.values().stream().flatMap(List::stream).toList();
        for (FileSpan span : spans) {
            FileSpan sender = requireNonNull(byId.get(span.id)).get(0);
            span.parent = span != sender && isReceiver(span)
                    ? sender
                    : parentAmong(span, byId.getOrDefault(span.parentId == span.id ? 0 : span.parentId, List.of()));
            dateByLogs(span);
        }
        return dated(spans, counters);
    }

    private static boolean isReceiver(FileSpan span) {
        return span.shared || span.kind == Kind.SERVER || span.kind == Kind.CONSUMER;
    }

    /** The children of a shared id are the receiver's, unless only the sender is of their service. */
    private static @Nullable FileSpan parentAmong(FileSpan child, List<FileSpan> candidates) {
        return candidates.size() < 2
                ? candidates.stream().findFirst().orElse(null)
                : Collections.max(
                        candidates,
                        Comparator.comparing(child::sharesClockWith)
                                .thenComparing(candidate -> candidate.service.equals(child.service))
                                .thenComparing(TraceAssembler::isReceiver)
                                .thenComparing(candidate -> candidate.start <= child.start)
                                .thenComparing(candidate -> candidate.start));
    }

    private static void dateByLogs(FileSpan span) {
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

    /** Zipkin requires no time of a span. One without is put at its parent's start, or at its trace's. */
    private static List<FileSpan> dated(List<FileSpan> spans, Counters counters) {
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
