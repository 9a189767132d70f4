package org.spanwake.engine.internal.summary;

import java.io.Serializable;
import java.util.List;
import org.spanwake.engine.internal.graph.MergedGraph;
import org.spanwake.engine.internal.path.Segment;
import org.spanwake.engine.internal.path.Segments;

/**
 * What one request's time went on.
 *
 * @param quality see {@link Segments#quality}
 */
public record Account(String quality, List<HoldUp> holdUps) implements Serializable {
    static Account of(MergedGraph graph, int request) {
        Segments segments = new Segments(graph);
        List<Segment> path = segments.of(request);
        return new Account(segments.quality(), HoldUp.of(graph, request, path));
    }
}
