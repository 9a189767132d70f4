package org.spanwake.engine.internal.output.traces;

import com.carrotsearch.hppc.IntHashSet;
import com.carrotsearch.hppc.IntObjectHashMap;
import java.io.IOException;
import java.io.Writer;
import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.PriorityQueue;
import java.util.function.LongConsumer;
import org.apache.commons.io.function.IOConsumer;
import org.jspecify.annotations.Nullable;
import org.spanwake.engine.internal.graph.Lane;
import org.spanwake.engine.internal.io.Json;
import org.spanwake.engine.internal.model.spans.Spans;
import org.spanwake.engine.internal.model.stacks.Stacks;
import org.spanwake.engine.internal.path.PathCode;
import org.spanwake.engine.internal.path.PathSegments;
import org.spanwake.engine.internal.path.Segment;
import org.spanwake.engine.internal.path.SegmentCode;
import org.spanwake.engine.internal.text.Words;
import org.spanwake.engine.internal.totals.WaitTotals;

/**
 * Writes Trace Event JSON for Perfetto and Chrome's viewer. A service is a process, and each span is a slice on the
 * first of its tracks that is free. Flows lead from a parent to its child, and from a blocking span to the span that it
 * delayed. Perfetto binds a flow to the innermost slice, so a path's segments are not nested in their span, but lie on
 * the next track. Times count from the first span, as a double cannot hold Unix nanoseconds.
 */
final class PerfettoFormat {
    private record Track(int pid, int tid) {
        /** The track for the paths of this track's spans. */
        Track paths() {
            return new Track(pid, tid + 1);
        }
    }

    /** A service's tracks in the order of their creation, and which of them are free. */
    private record Service(List<Track> tracks, BitSet free) {}

    /** A service's track that has a span until a time. */
    private record Busy(long until, Service service, int track) {}

    private final ExportJob job;
    private final Spans spans;
    private final PathSegments segments;
    private final SegmentCode codes;
    private final long origin;
    private final IOConsumer<Object> events;
    private final IntObjectHashMap<Track> tracks = new IntObjectHashMap<>();

    /** Null if each segment of a path is a slice, and not each wait. */
    private final @Nullable WaitTotals waits;

    private long flows;

    private PerfettoFormat(ExportJob job, boolean byWait, long origin, IOConsumer<Object> events) {
        this.waits = byWait ? new WaitTotals(job.analysis().graph()) : null;
        this.job = job;
        this.spans = job.analysis().spans();
        this.segments = new PathSegments(job.analysis().graph());
        this.codes = new SegmentCode(job.analysis().graph(), job.analysis().stacks());
        this.origin = origin;
        this.events = events;
    }

    static void write(ExportJob job, Writer out) throws IOException {
        write(job, false, out);
    }

    /** Writes a slice for each wait, which stays small behind a long queue and in a deep trace. */
    static void writeWaits(ExportJob job, Writer out) throws IOException {
        write(job, true, out);
    }

    private static void write(ExportJob job, boolean byWait, Writer out) throws IOException {
        int[] spans = job.spans();
        long origin = spans.length == 0 ? 0 : job.analysis().spans().start(spans[0]);
        String head = "{\"displayTimeUnit\":\"ns\",\"otherData\":{\"start_ns\":\"" + origin + "\"},\"traceEvents\":";
        Json.writeList(head, "}", out, events -> new PerfettoFormat(job, byWait, origin, events).writeAll(spans));
    }

    private void writeAll(int[] inOrder) throws IOException {
        assignTracks(inOrder);
        LongConsumer done = job.progress().counting("Exporting spans", inOrder.length);
        for (int span : inOrder) {
            writeSpan(span);
            done.accept(1);
        }
    }

    private void assignTracks(int[] inOrder) throws IOException {
        Map<String, Service> services = new HashMap<>();
        PriorityQueue<Busy> busy = new PriorityQueue<>(Comparator.comparingLong(Busy::until));
        int nextTid = 1;
        for (int span : inOrder) {
            while (!busy.isEmpty() && busy.element().until < spans.start(span)) {
                Busy over = busy.remove();
                over.service.free.set(over.track);
            }
            Service service =
                    services.computeIfAbsent(spans.service(span), name -> new Service(new ArrayList<>(), new BitSet()));
            int number = service.free.nextSetBit(0);
            if (number < 0) {
                number = service.tracks.size();
                // As in Linux, a process has the number of its first thread.
                Track track =
                        new Track(number == 0 ? nextTid : service.tracks.get(0).pid(), nextTid);
                nextTid += 2;
                service.tracks.add(track);
                name(track, "thread_name", "spans " + (number + 1));
                name(track.paths(), "thread_name", "paths " + (number + 1));
                if (number == 0) {
                    name(track, "process_name", spans.service(span));
                }
            }
            service.free.clear(number);
            busy.add(new Busy(spans.end(span), service, number));
            tracks.put(span, service.tracks.get(number));
        }
    }

    private void name(Track track, String what, String name) throws IOException {
        Object arguments = Map.of("name", name);
        events.accept(Json.object("ph", "M", "name", what, "pid", track.pid, "tid", track.tid, "args", arguments));
    }

    private void writeSpan(int span) throws IOException {
        Track track = tracks.get(span);
        Object ids = Json.present(
                "trace_id", spans.traceId(span), "span_id", spans.spanId(span), "parent_id", spans.parentId(span));
        slice(track, "span", spans.operation(span), spans.start(span), spans.end(span), ids);
        int parent = job.analysis().tree().parent(span);
        if (parent != Spans.NONE && spans.start(parent) <= spans.start(span) && spans.duration(parent) > 0) {
            flow("child", parent, Math.min(spans.start(span), spans.end(parent) - 1), span, spans.start(span));
        }
        if (waits == null) {
            writeSegments(span, track.paths());
        } else {
            for (WaitTotals.Row row : waits.of(span)) {
                Object arguments = Json.present(
                        "wait",
                        row.part().waitKind(),
                        "resource",
                        row.part().resource(),
                        "top_blocker_trace_id",
                        spans.traceId(row.topBlocker()));
                slice(
                        track.paths(),
                        "path",
                        Words.id(row.totals().mainCause()),
                        row.part().start(),
                        row.part().end(),
                        arguments);
            }
        }
    }

    private void writeSegments(int span, Track track) throws IOException {
        IntHashSet blockers = new IntHashSet();
        Stacks stacks = job.analysis().stacks();
        codes.walk(span, spans.start(span));
        for (Segment segment : segments.of(span)) {
            PathCode code = codes.until(segment.end());
            Lane lane = segment.lane();
            boolean blocked = segment.blockedByRequest();
            Object arguments = Json.present(
                    "thread",
                    lane == null ? null : lane.thread().name(),
                    "wait",
                    segment.waitKind(),
                    "resource",
                    segment.resource(),
                    "blocker_trace_id",
                    blocked ? spans.traceId(segment.owner()) : null,
                    "detail",
                    segment.detail(),
                    "frame",
                    stacks.frameId(code.stack()),
                    "holder_frame",
                    stacks.frameId(code.holderStack()));
            String name = (blocked ? "blocked: " : "") + Words.id(segment.state());
            slice(track, "path", name, segment.start(), segment.end(), arguments);
            if (blocked && tracks.containsKey(segment.owner()) && blockers.add(segment.owner())) {
                flow("blocks", segment.owner(), segment.start(), span, segment.end() - 1);
            }
        }
    }

    private void slice(Track track, String category, String name, long start, long end, Object arguments)
            throws IOException {
        Map<String, @Nullable Object> slice = event("X", category, name, track, start);
        slice.put("dur", BigDecimal.valueOf(end - start, 3));
        slice.put("args", arguments);
        events.accept(slice);
    }

    private void flow(String name, int from, long leaves, int to, long arrives) throws IOException {
        flows++;
        for (Map<String, @Nullable Object> end : List.of(
                event("s", "flow", name, tracks.get(from), leaves),
                event("f", "flow", name, tracks.get(to), arrives))) {
            end.put("id", flows);
            end.put("bp", "e");
            events.accept(end);
        }
    }

    private Map<String, @Nullable Object> event(String phase, String category, String name, Track track, long time) {
        BigDecimal micros = BigDecimal.valueOf(time - origin, 3);
        return Json.object(
                "ph", phase, "cat", category, "name", name, "pid", track.pid, "tid", track.tid, "ts", micros);
    }
}
