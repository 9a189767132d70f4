package org.spanwake.engine.internal.track.spans;

import static java.util.Objects.requireNonNull;

import com.carrotsearch.hppc.BitMixer;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import org.spanwake.engine.internal.model.Counter;
import org.spanwake.engine.internal.model.Counters;
import org.spanwake.engine.internal.model.spans.FileSpan;
import org.spanwake.engine.internal.model.spans.SpanDetails;
import org.spanwake.engine.internal.model.spans.SpanDetails.Note;
import org.spanwake.engine.internal.model.spans.SpanEvent;
import org.spanwake.engine.internal.model.spans.SpanFlag;
import org.spanwake.engine.internal.model.spans.SpanJoin;
import org.spanwake.engine.internal.model.spans.Spans;
import org.spanwake.engine.internal.model.spans.TraceId;

/**
 * Joins the spans of files to the recorded spans, by id. A recorded span keeps its times.
 *
 * @param fileHost the index of the host that is given the spans that only files have
 */
public record FileSpanJoiner(Spans spans, int fileHost, SpanJoin result, Counters counters) {
    /** Some clients round their times to milliseconds. */
    private static final long COARSE_CLOCK_NANOS = 2_000_000;

    private static final long MILLISECOND = 1_000_000;

    public void join(List<List<FileSpan>> traces) {
        int recordedCount = spans.size();
        result.alone = recordedCount == 0;
        // The recorded spans by the lower half of their trace id, which is all that some clients know.
        Map<Long, List<Integer>> recorded = new HashMap<>();
        traces.forEach(trace -> recorded.put(trace.get(0).trace.low(), new ArrayList<>()));
        long from = recordedCount == 0 ? Long.MIN_VALUE : Long.MAX_VALUE;
        long to = recordedCount == 0 ? Long.MAX_VALUE : Long.MIN_VALUE;
        for (int span = 0; span < recordedCount; span++) {
            List<Integer> ofTrace = recorded.get(spans.traceLow(span));
            if (ofTrace != null) {
                ofTrace.add(span);
            }
            from = Math.min(from, spans.start(span));
            to = Math.max(to, spans.end(span));
        }
        for (List<FileSpan> trace : traces) {
            TraceId id = trace.get(0).trace;
            List<Integer> known = requireNonNull(recorded.get(id.low())).stream()
                    .filter(span -> id.high() == 0
                            || List.of(0L, id.high()).contains(spans.trace(span).high()))
                    .toList();
            result.read += trace.size();
            if (known.isEmpty() && !overlaps(trace, from, to)) {
                counters.raise(Counter.SPANS_OUTSIDE_RECORDING, trace.size());
            } else {
                List<FileSpan> kept = trace.stream()
                        .filter(span -> known.isEmpty() || !span.isAddedByExport())
                        .toList();
                counters.raise(Counter.SPANS_OF_EARLIER_EXPORT, trace.size() - kept.size());
                joinTrace(kept, known.isEmpty() ? id : spans.trace(known.get(0)), known);
            }
        }
        counters.raise(Counter.SPANS_NOT_IN_FILES, recordedCount - result.joined);
        counters.raise(Counter.SPANS_WITHOUT_SYNC_EVENTS, recordedCount == 0 ? 0 : result.inferred);
    }

    private static boolean overlaps(List<FileSpan> trace, long from, long to) {
        return trace.stream().anyMatch(span -> span.start <= to && span.end() >= from);
    }

    private void joinTrace(List<FileSpan> trace, TraceId traceId, List<Integer> recorded) {
        Map<FileSpan, Integer> indexes = match(trace, recorded);
        Map<FileSpan, Long> anchors = new LinkedHashMap<>();
        indexes.forEach((span, index) -> anchors.put(span, clockShift(span, index)));
        Map<FileSpan, Long> shifts = FileClockSkew.shifts(trace, anchors);
        Set<Long> usedIds = recorded.stream().map(spans::id).collect(Collectors.toCollection(HashSet::new));
        Map<Long, Long> lastGiven = new HashMap<>();
        for (FileSpan span : trace) {
            Integer known = indexes.get(span);
            long shift = shifts.getOrDefault(span, 0L);
            // With no recorded span to agree with, times stay as written, and only the inferred path allows for skew.
            long applied = recorded.isEmpty() ? 0 : shift;
            int index = known != null ? known : add(span, traceId, uniqueId(span.id, usedIds, lastGiven), applied);
            if (known == null) {
                indexes.put(span, index);
                counters.raise(Counter.SKEWED_SPANS, shift == 0 ? 0 : 1);
            }
            if (shift != applied) {
                result.setSkew(index, shift);
            }
            spans.setNames(index, span.service, span.operation);
            result.setDetails(index, mergeDetails(span, index, applied));
        }
        result.joined += anchors.size();
        indexes.forEach((span, index) -> setParentFromFile(span, index, indexes, usedIds));
    }

    /** Pairs file spans with recorded ones. If a client and its server share an id, the nearer duration decides. */
    private Map<FileSpan, Integer> match(List<FileSpan> trace, List<Integer> recorded) {
        Map<FileSpan, Integer> matches = new LinkedHashMap<>();
        Map<Long, List<FileSpan>> byId =
                recorded.isEmpty() ? Map.of() : trace.stream().collect(Collectors.groupingBy(span -> span.id));
        for (int index : recorded) {
            byId.getOrDefault(spans.id(index), List.of()).stream()
                    .filter(span -> !matches.containsKey(span))
                    .min(Comparator.comparingLong(span -> Math.abs(span.end() - span.start - spans.duration(index))))
                    .ifPresent(span -> matches.put(span, index));
        }
        return matches;
    }

    /**
     * Returns what to add to a file span's times to match its recorded span. That is normally 0, because the client
     * reads the tracer's clock, if at slightly different instants. If the two spans are far apart, one of the clocks
     * was corrected.
     */
    private long clockShift(FileSpan span, int recorded) {
        if (span.undated) {
            return 0;
        }
        long gap = Math.max(spans.start(recorded) - span.end(), span.start - spans.end(recorded));
        return gap <= COARSE_CLOCK_NANOS || !spans.isWhole(recorded) ? 0 : spans.start(recorded) - span.start;
    }

    private long uniqueId(long id, Set<Long> usedIds, Map<Long, Long> lastGiven) {
        long free = lastGiven.getOrDefault(id, id);
        while (!usedIds.add(free)) {
            free = BitMixer.mix64(free + 1) | 1;
        }
        if (free != id) {
            lastGiven.put(id, free);
            counters.raise(Counter.SHARED_SPAN_IDS);
        }
        return free;
    }

    private int add(FileSpan span, TraceId trace, long id, long shift) {
        SpanEvent event = new SpanEvent();
        event.traceHigh = trace.high();
        event.traceLow = trace.low();
        event.spanId = id;
        int index = spans.add(fileHost, event, Spans.NONE);
        spans.setTimes(index, span.start + shift, span.end() + shift);
        spans.flag(index, SpanFlag.INFERRED, true);
        if (span.undated || span.wasExportedAs(SpanFlag.NO_START)) {
            spans.flag(index, SpanFlag.NO_START, true);
            counters.raise(Counter.SPANS_WITHOUT_START);
        }
        if (span.duration == FileSpan.NO_TIME || span.wasExportedAs(SpanFlag.NO_END)) {
            spans.flag(index, SpanFlag.NO_END, true);
            counters.raise(Counter.SPANS_WITHOUT_END);
        }
        result.startsInWholeMillis.set(index, span.start % MILLISECOND == 0);
        result.inferred++;
        return index;
    }

    /** Takes a span's parent from the file, if sync events name none or name an id that several spans share. */
    private void setParentFromFile(FileSpan span, int index, Map<FileSpan, Integer> indexes, Set<Long> usedIds) {
        long stated = spans.parent(index);
        FileSpan parent = span.parent;
        Integer parentIndex = parent == null ? null : indexes.get(parent);
        if (parent != null && parentIndex != null) {
            if (spans.id(parentIndex) != spans.id(index)
                    && (stated == 0 || stated == parent.id || parent.id == span.id)) {
                spans.setParent(index, spans.id(parentIndex));
            }
        } else if (stated == 0 && span.parentId != 0 && span.parentId != span.id) {
            spans.setParent(index, span.parentId);
            counters.raise(Counter.MISSING_PARENTS, usedIds.contains(span.parentId) ? 0 : 1);
        }
    }

    /** Adds the file's logs and error to a span. Returns the file's details, with the recorded logs added. */
    private SpanDetails mergeDetails(FileSpan span, int index, long shift) {
        List<Spans.Log> recorded = List.copyOf(spans.logs(index));
        Set<String> recordedTexts = recorded.stream().map(Spans.Log::text).collect(Collectors.toSet());
        Set<String> names = span.logs.stream().map(Note::name).collect(Collectors.toSet());
        List<Note> notes = new ArrayList<>();
        for (Note note : span.logs) {
            notes.add(new Note(note.time() + shift, note.name(), note.fields()));
            if (!recordedTexts.contains(note.name())) {
                long time = Math.max(spans.start(index), Math.min(spans.end(index), note.time() + shift));
                spans.log(index, time, note.text());
            }
        }
        recorded.stream()
                .filter(log -> !names.contains(log.text()))
                .forEach(log -> notes.add(new Note(log.time(), log.text(), List.of())));
        String error = span.error == null && recorded.stream().anyMatch(Spans.Log::isError) ? "" : span.error;
        if (error != null && spans.logs(index).stream().noneMatch(Spans.Log::isError)) {
            spans.log(index, spans.end(index), error.isEmpty() ? "error" : "error: " + error);
        }
        return new SpanDetails(
                span.kind, span.tags, span.resource, List.copyOf(notes), span.links, error, span.follows);
    }
}
