package org.spanwake.engine.internal.analysis.summary;

import java.util.List;
import org.spanwake.engine.internal.analysis.Analysis;
import org.spanwake.engine.internal.path.PathSegments;
import org.spanwake.engine.internal.path.Segment;
import org.spanwake.engine.internal.store.Row;

/**
 * Says in a few lines what one request's time went on.
 *
 * @param quality see {@link PathSegments#quality}
 */
public record RequestExplanation(String quality, List<DelayLine> lines) {
    static RequestExplanation of(Analysis analysis, int request) {
        PathSegments segments = new PathSegments(analysis.graph());
        List<Segment> path = segments.of(request);
        return new RequestExplanation(segments.quality(), DelayLine.of(analysis, request, path));
    }

    void save(Row row) {
        row.put("quality", quality);
        row.putRows(
                "line",
                lines,
                (line, to) ->
                        to.put("nanos", line.nanos()).put("text", line.text()).put("blocker", line.blocker()));
    }

    static RequestExplanation load(Row row) {
        return new RequestExplanation(
                row.text("quality"),
                row.rows(
                        "line",
                        from -> new DelayLine(from.number("nanos"), from.text("text"), from.integer("blocker"))));
    }
}
