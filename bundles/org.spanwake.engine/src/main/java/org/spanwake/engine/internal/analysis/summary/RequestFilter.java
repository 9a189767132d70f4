package org.spanwake.engine.internal.analysis.summary;

import java.util.BitSet;
import java.util.Set;
import org.spanwake.engine.internal.analysis.Analysis;
import org.spanwake.engine.internal.model.spans.Spans;
import org.spanwake.engine.internal.model.spans.TraceId;

/**
 * Selects requests by trace, service, operation and start. An empty set allows all.
 *
 * @param from the least start of a request, in Unix nanoseconds
 * @param to a time before which it must start
 */
public record RequestFilter(Set<TraceId> traces, Set<String> services, Set<String> operations, long from, long to) {
    public boolean isAll() {
        return traces.isEmpty() && !narrows();
    }

    /** Whether it has a condition other than the trace ids. */
    public boolean narrows() {
        return !services.isEmpty() || !operations.isEmpty() || from != Long.MIN_VALUE || to != Long.MAX_VALUE;
    }

    /** The spans of the wanted requests. */
    public BitSet on(Analysis analysis) {
        Spans spans = analysis.spans();
        BitSet wanted = new BitSet();
        if (traces.isEmpty()) {
            wanted.set(0, spans.size());
        } else {
            spans.addThoseOf(traces, wanted);
        }
        if (narrows()) {
            for (int span = wanted.nextSetBit(0); span >= 0; span = wanted.nextSetBit(span + 1)) {
                wanted.set(span, accepts(spans, analysis.tree().root(span)));
            }
        }
        return wanted;
    }

    private boolean accepts(Spans spans, int request) {
        return spans.start(request) >= from
                && spans.start(request) < to
                && (services.isEmpty() || services.contains(spans.service(request)))
                && (operations.isEmpty() || operations.contains(spans.operation(request)));
    }
}
