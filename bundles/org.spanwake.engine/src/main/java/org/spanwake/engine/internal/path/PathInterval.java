package org.spanwake.engine.internal.path;

import org.jspecify.annotations.Nullable;
import org.spanwake.engine.internal.graph.Link;
import org.spanwake.engine.internal.text.Words;

/** An interval of a span's path, with the wait that took the path off the span's own thread. */
public interface PathInterval {
    long start();

    long end();

    /** Null while the path is on the span's own thread. */
    @Nullable
    Link link();

    default long duration() {
        return end() - start();
    }

    default String waitKind() {
        Link link = link();
        return link == null ? "" : Words.id(link.kind());
    }

    default String resource() {
        Link link = link();
        return link == null ? "" : link.resource();
    }
}
