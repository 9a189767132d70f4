package org.spanwake.engine.internal.source.spanfile;

import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.spanwake.engine.internal.model.Counter;
import org.spanwake.engine.internal.model.Counters;
import org.spanwake.engine.internal.model.spans.FileSpan;
import org.spanwake.engine.internal.model.spans.SpanDetails.Kind;
import org.spanwake.engine.internal.model.spans.SpanDetails.Note;
import org.spanwake.engine.internal.model.spans.TraceId;

/** Groups the records of span files into traces. It merges records of the same span, and finds each span's parent. */
final class TraceAssembler {
    /** No span lasts a year, and no real one starts within a year of 1970. Made-up files may count from zero. */
    private static final long A_YEAR = TimeUnit.DAYS.toNanos(365);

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
        boolean dated = records.stream().anyMatch(record -> record.start > A_YEAR || record.duration > A_YEAR);
        records.forEach(record -> dropAbsurdTimes(record, dated, counters));
        Map<Long, SpansWithId> byId = new LinkedHashMap<>();
        // Records without a time come last, when all the spans that they could belong to are known.
        records.sort(Comparator.comparing(record -> record.start == FileSpan.NO_TIME));
        for (FileSpan record : records) {
            SpansWithId withSameId = byId.computeIfAbsent(record.id, id -> new SpansWithId());
            Optional<FileSpan> same = withSameId.near(record.start).stream()
                    .filter(record::isSameSpanAs)
                    .findFirst();
            if (same.isPresent()) {
                same.get().absorb(record);
                counters.raise(Counter.MERGED_SPAN_RECORDS);
            } else {
                withSameId.add(record);
            }
        }
        List<FileSpan> spans = new ArrayList<>();
        for (SpansWithId withSameId : byId.values()) {
            List<FileSpan> ends = new ArrayList<>(withSameId.all());
            ends.sort(Comparator.comparing(TraceAssembler::isReceiver));
            for (FileSpan span : ends) {
                span.parent = senderOf(span, withSameId.near(span.start), ends.get(0))
                        .orElseGet(() -> parentAmong(span, span.parentId == span.id ? null : byId.get(span.parentId)));
            }
            spans.addAll(ends);
        }
        spans.forEach(TraceAssembler::takeTimesFromLogs);
        return fillMissingTimes(spans, counters);
    }

    /** Forgets a start near 1970 in a trace with real dates, as after an unset field, and a length of over a year. */
    private static void dropAbsurdTimes(FileSpan span, boolean dated, Counters counters) {
        String problem = "";
        if (dated && span.start != FileSpan.NO_TIME && span.start < A_YEAR) {
            problem = "starts in 1970";
            span.setOnlyEnd(span.end() > A_YEAR ? span.end() : FileSpan.NO_TIME);
        } else if (span.start > Long.MAX_VALUE - 2 * A_YEAR) {
            problem = "starts in the 23rd century";
            span.setOnlyEnd(FileSpan.NO_TIME);
        } else if (span.duration > A_YEAR) {
            problem = "lasts over a year";
            span.duration = FileSpan.NO_TIME;
        }
        if (!problem.isEmpty()) {
            counters.raise(Counter.BAD_SPAN_VALUES, "'" + span.operation + "' in trace " + span.trace + " " + problem);
        }
    }

    /** The other end of a receiver's call, if that has the same id: the nearest in time, or else the first. */
    private static Optional<FileSpan> senderOf(FileSpan span, List<FileSpan> near, FileSpan first) {
        return Stream.concat(near.stream(), Stream.of(first))
                .filter(other -> isReceiver(span) && !isReceiver(other))
                .filter(other -> span.mayShare || other.kind == Kind.CLIENT || other.kind == Kind.PRODUCER)
                .min(Comparator.comparingDouble(other -> Math.abs((double) other.start - span.start)));
    }

    private static boolean isReceiver(FileSpan span) {
        return span.shared || span.kind == Kind.SERVER || span.kind == Kind.CONSUMER;
    }

    /**
     * Chooses a parent among spans with the same id. Of those that are under way when the child starts, it is the
     * receiver, unless only the sender is in the child's service.
     */
    private static @Nullable FileSpan parentAmong(FileSpan child, @Nullable SpansWithId candidates) {
        Comparator<FileSpan> likelihood = Comparator.comparing((FileSpan candidate) ->
                        candidate.mayShare || (candidate.start <= child.start && child.start <= candidate.end()))
                .thenComparing(candidate -> candidate.service.equals(child.service))
                .thenComparing(child::sharesClockWith)
                .thenComparing(TraceAssembler::isReceiver)
                .thenComparing(candidate -> candidate.start <= child.start)
                .thenComparing(candidate -> candidate.start);
        return candidates == null
                ? null
                : candidates.near(child.start).stream().max(likelihood).orElse(null);
    }

    private static void takeTimesFromLogs(FileSpan span) {
        if (span.start == FileSpan.NO_TIME) {
            span.start = span.logs.stream()
                    .mapToLong(Note::time)
                    .filter(time -> time > 0)
                    .min()
                    .orElse(FileSpan.NO_TIME);
            span.undated = span.start != FileSpan.NO_TIME;
        }
        for (Note note : span.logs) {
            if (span.duration == FileSpan.NO_TIME && !span.undated && ZipkinRecords.closes(note, span.kind)) {
                span.duration = note.time() < span.start ? FileSpan.NO_TIME : note.time() - span.start;
            }
        }
    }

    /**
     * Gives a span with no start its parent's or its trace's, and a log with no time its span's start. Drops a trace
     * with no times.
     */
    private static List<FileSpan> fillMissingTimes(List<FileSpan> spans, Counters counters) {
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
            if (span.logs.stream().anyMatch(log -> log.time() <= 0)) {
                span.logs = span.logs.stream()
                        .map(log -> log.time() > 0 ? log : new Note(span.start, log.name(), log.fields()))
                        .toList();
            }
        }
        return spans;
    }
}
