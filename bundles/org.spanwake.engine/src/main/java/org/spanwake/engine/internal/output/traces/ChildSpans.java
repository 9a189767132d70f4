package org.spanwake.engine.internal.output.traces;

import java.util.List;

/** Makes extra spans from kernel events, for an export to put below the recorded ones. Only one thread calls it. */
@FunctionalInterface
public interface ChildSpans {
    /** The spans to add below a span, each made by {@link ExportedSpan#added}. */
    List<ExportedSpan> below(int span);
}
