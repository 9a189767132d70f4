package org.spanwake.engine.internal.output.traces;

import com.carrotsearch.hppc.IntObjectHashMap;
import com.carrotsearch.hppc.LongArrayList;
import java.io.IOException;
import java.io.Writer;
import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.LongConsumer;
import org.apache.commons.io.function.IOConsumer;
import org.jspecify.annotations.Nullable;
import org.spanwake.engine.internal.graph.Lane;
import org.spanwake.engine.internal.io.Json;
import org.spanwake.engine.internal.model.spans.Spans;
import org.spanwake.engine.internal.path.PathSegments;
import org.spanwake.engine.internal.path.Segment;
import org.spanwake.engine.internal.text.Words;

/**
 * Trace Event JSON, for Perfetto and Chrome's viewer. A service is a process, and each span is a slice on the first of
 * its tracks that is free, with its path's segments below it. Flows lead from a parent to its child, and from a
 * blocking span to the wait that it caused. Times count from the first span, as a double cannot hold Unix nanoseconds.
 */
final class PerfettoFormat {
    private record Track(int pid, int tid) {}

    private PerfettoFormat() {}

    static void write(ExportJob job, Writer out) throws IOException {
        int[] spans = job.spans();
        long origin = spans.length == 0 ? 0 : job.analysis().spans().start(spans[0]);
        Json.writeList(
                "{\"displayTimeUnit\":\"ns\",\"otherData\":{\"start_ns\":\"" + origin + "\"},\"traceEvents\":",
                "}",
                out,
                list -> new Events(job, origin, list).write(spans));
    }

    private static final class Events {
        private final ExportJob job;
        private final Spans spans;
        private final PathSegments segments;
        private final long origin;
        private final IOConsumer<Object> list;
        private final IntObjectHashMap<Track> tracks = new IntObjectHashMap<>();
        private long flows;

        Events(ExportJob job, long origin, IOConsumer<Object> list) {
            this.job = job;
            this.spans = job.analysis().spans();
            this.segments = new PathSegments(job.analysis().graph());
            this.origin = origin;
            this.list = list;
        }

        void write(int[] inOrder) throws IOException {
            assignTracks(inOrder);
            LongConsumer done = job.progress().counting("Exporting spans", inOrder.length);
            for (int span : inOrder) {
                write(span);
                done.accept(1);
            }
        }

        private void assignTracks(int[] inOrder) throws IOException {
            Map<String, List<Track>> byService = new HashMap<>();
            LongArrayList busyUntil = new LongArrayList();
            for (int span : inOrder) {
                List<Track> own = byService.computeIfAbsent(spans.service(span), service -> new ArrayList<>());
                Track track = own.stream()
                        .filter(known -> busyUntil.get(known.tid() - 1) < spans.start(span))
                        .findFirst()
                        .orElse(null);
                if (track == null) {
                    busyUntil.add(0);
                    // As in Linux, a process has the number of its first thread.
                    track = new Track(
                            own.isEmpty() ? busyUntil.size() : own.get(0).pid(), busyUntil.size());
                    own.add(track);
                    name(track, "thread_name", "spans " + own.size());
                    if (own.size() == 1) {
                        name(track, "process_name", spans.service(span));
                    }
                }
                busyUntil.set(track.tid() - 1, spans.end(span));
                tracks.put(span, track);
            }
        }

        private void name(Track track, String what, String name) throws IOException {
            list.accept(Json.object(
                    "ph", "M", "name", what, "pid", track.pid(), "tid", track.tid(), "args", Map.of("name", name)));
        }

        private void write(int span) throws IOException {
            slice(
                    span,
                    "span",
                    spans.operation(span),
                    spans.start(span),
                    spans.end(span),
                    Json.present(
                            "trace_id",
                            spans.traceId(span),
                            "span_id",
                            spans.spanId(span),
                            "parent_id",
                            spans.parentId(span)));
            int parent = job.analysis().tree().parent(span);
            if (parent != Spans.NONE && spans.start(parent) <= spans.start(span) && spans.duration(parent) > 0) {
                flow("child", parent, Math.min(spans.start(span), spans.end(parent) - 1), span, spans.start(span));
            }
            List<Segment> path = segments.of(span);
            for (int i = 0; i < path.size(); i++) {
                Segment segment = path.get(i);
                Lane lane = segment.lane();
                boolean blocked = segment.blockedByRequest();
                slice(
                        span,
                        "path",
                        (blocked ? "blocked: " : "") + Words.id(segment.state()),
                        segment.start(),
                        segment.end(),
                        Json.present(
                                "thread", lane == null ? null : lane.thread().name(),
                                "wait", segment.waitKind(),
                                "resource", segment.resource(),
                                "blocker_trace_id", blocked ? spans.traceId(segment.owner()) : null,
                                "detail", segment.detail()));
                boolean last = i + 1 == path.size() || path.get(i + 1).owner() != segment.owner();
                if (blocked && last && tracks.containsKey(segment.owner())) {
                    flow("blocks", segment.owner(), segment.start(), span, segment.end() - 1);
                }
            }
        }

        private void slice(int span, String category, String name, long start, long end, Object arguments)
                throws IOException {
            Map<String, @Nullable Object> slice = event("X", category, name, span, start);
            slice.put("dur", BigDecimal.valueOf(end - start, 3));
            slice.put("args", arguments);
            list.accept(slice);
        }

        private void flow(String name, int from, long leaves, int to, long arrives) throws IOException {
            flows++;
            for (Map<String, @Nullable Object> end :
                    List.of(event("s", "flow", name, from, leaves), event("f", "flow", name, to, arrives))) {
                end.put("id", flows);
                end.put("bp", "e");
                list.accept(end);
            }
        }

        private Map<String, @Nullable Object> event(String phase, String category, String name, int span, long time) {
            Track track = tracks.get(span);
            return Json.object(
                    "ph",
                    phase,
                    "cat",
                    category,
                    "name",
                    name,
                    "pid",
                    track.pid(),
                    "tid",
                    track.tid(),
                    "ts",
                    BigDecimal.valueOf(time - origin, 3));
        }
    }
}
