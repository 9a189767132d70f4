package org.spanwake.engine.internal.path;

import java.util.ArrayList;
import java.util.List;
import org.spanwake.engine.internal.graph.InferredPaths;
import org.spanwake.engine.internal.model.spans.Spans;
import org.spanwake.engine.internal.store.Sorted;

/** Keeps the tiles of the last inferred path, so that many parts of one can be walked in turn. Not thread-safe. */
final class InferredTiles {
    private final InferredPaths paths;
    private final boolean everySpan;
    private final List<InferredPaths.Tile> tiles = new ArrayList<>();
    private int span = Spans.NONE;

    /** See {@link InferredPaths#of} for {@code everySpan}. */
    InferredTiles(InferredPaths paths, boolean everySpan) {
        this.paths = paths;
        this.everySpan = everySpan;
    }

    /** The tiles of a span's path, clipped to two times. */
    List<InferredPaths.Tile> of(int newSpan, long from, long to) {
        if (newSpan != span) {
            span = newSpan;
            tiles.clear();
            paths.of(span, Long.MIN_VALUE, Long.MAX_VALUE, everySpan).forEachRemaining(tiles::add);
        }
        List<InferredPaths.Tile> part = new ArrayList<>();
        int first = Sorted.floor(tiles.size(), i -> tiles.get(i).end(), from) + 1;
        for (int i = first; from < to && i < tiles.size() && tiles.get(i).start() < to; i++) {
            InferredPaths.Tile tile = tiles.get(i);
            part.add(new InferredPaths.Tile(Math.max(from, tile.start()), Math.min(to, tile.end()), tile.span()));
        }
        return part;
    }
}
