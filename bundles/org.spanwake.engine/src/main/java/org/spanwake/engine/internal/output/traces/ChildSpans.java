package org.spanwake.engine.internal.output.traces;

import java.util.List;

/** Makes spans from kernel events, to be exported below the recorded ones. It is called from one thread. */
@FunctionalInterface
public interface ChildSpans {
    /** The spans to add below a span, each made by {@link ExportedSpan#added}. */
    List<ExportedSpan> below(int span);
}
