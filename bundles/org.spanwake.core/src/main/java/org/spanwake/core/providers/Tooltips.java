package org.spanwake.core.providers;

import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.Map;
import org.spanwake.core.Requests;
import org.spanwake.core.WaitBefore;
import org.spanwake.engine.internal.graph.Lane;
import org.spanwake.engine.internal.graph.State;
import org.spanwake.engine.internal.model.spans.Spans;
import org.spanwake.engine.internal.path.PathSegments;
import org.spanwake.engine.internal.path.Reason;
import org.spanwake.engine.internal.path.Segment;
import org.spanwake.engine.internal.text.Words;

/** Builds the tooltip that describes a span's critical path at one instant. */
final class Tooltips {
    private static final int NEAREST_LOGS = 3;

    private Tooltips() {}

    static Map<String, String> of(Requests requests, int span, long time) {
        Spans spans = requests.spans();
        Map<String, String> lines = new LinkedHashMap<>();
        WaitBefore wait = WaitBefore.of(requests, span);
        if (wait.contains(time)) {
            lines.put(
                    "Cause",
                    Palette.BEFORE_SPAN.title() + ": the request arrived " + Words.duration(wait.duration())
                            + " before it started");
            lines.put("Blocking request", request(requests, wait.behindAt(time)));
        }
        for (Segment segment : new PathSegments(requests.graph()).of(span, time, time + 1)) {
            lines.put(
                    "Cause",
                    Palette.of(segment.cause()).title()
                            + (segment.blame().culprit().isEmpty()
                                    ? ""
                                    : ": " + segment.blame().culprit()));
            lines.put("Blocking request", request(requests, segment.behind()));
            Reason underlying = segment.blame().underlying();
            lines.put("Meanwhile it", underlying == null ? "" : underlying.phrase());
            lines.put("State", Words.capitalized(Words.id(segment.state())));
            lines.put(
                    "Detail",
                    segment.state() == State.RUNNING
                                    && segment.detail()
                                            .equals(segment.stateDetail().text())
                            ? ""
                            : segment.detail());
            Lane lane = segment.lane();
            if (lane != null) {
                lines.put("Thread", lane.thread().label());
                lines.put("Host", lane.host().name());
                lines.put(
                        "System call",
                        lane.host()
                                .kernel()
                                .callName(lane.thread(), lane.thread().calls().entryAt(time)));
            }
            if (!segment.resource().equals(segment.blame().culprit())) {
                lines.put("Wait", (segment.waitKind() + " " + segment.resource()).strip());
            }
            if (segment.owner() != Spans.NONE && segment.owner() != span && segment.owner() != segment.behind()) {
                lines.put("Working for", requests.label(segment.owner()));
            }
        }
        lines.put("Path of", requests.label(span) + ", " + Words.duration(spans.duration(span)));
        spans.logs(span).stream()
                .sorted(Comparator.comparingLong(log -> Math.abs(log.time() - time)))
                .limit(NEAREST_LOGS)
                .sorted(Comparator.comparingLong(Spans.Log::time))
                .forEach(log -> lines.put("Log at +" + Words.duration(log.time() - spans.start(span)), log.text()));
        lines.put("Trace id", spans.traceId(span));
        lines.put("Data quality", requests.totals(span).quality(spans, span));
        lines.values().removeIf(String::isEmpty);
        lines.replaceAll((name, text) -> Words.printable(text));
        return lines;
    }

    private static String request(Requests requests, int span) {
        return span == Spans.NONE
                ? ""
                : requests.label(requests.tree().root(span)) + ", trace "
                        + requests.spans().traceId(span);
    }
}
