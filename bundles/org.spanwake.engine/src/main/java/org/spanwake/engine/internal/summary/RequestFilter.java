package org.spanwake.engine.internal.summary;

import com.carrotsearch.hppc.LongHashSet;
import java.util.Set;
import java.util.function.IntPredicate;
import org.spanwake.engine.internal.analysis.Analysis;
import org.spanwake.engine.internal.sync.Spans;
import org.spanwake.engine.internal.sync.TraceId;

/**
 * Which requests are wanted. An empty set stands for all.
 *
 * @param from the least start of a request, in Unix nanoseconds
 * @param to a time before which it must start
 */
public record RequestFilter(Set<TraceId> traces, Set<String> services, Set<String> operations, long from, long to) {
    public boolean isAll() {
        return traces.isEmpty()
                && services.isEmpty()
                && operations.isEmpty()
                && from == Long.MIN_VALUE
                && to == Long.MAX_VALUE;
    }

    /** Accepts the spans of the wanted requests. */
    public IntPredicate on(Analysis analysis) {
        if (isAll()) {
            return span -> true;
        }
        Spans spans = analysis.spans();
        LongHashSet lows =
                LongHashSet.from(traces.stream().mapToLong(TraceId::low).toArray());
        return span -> (traces.isEmpty() || (lows.contains(spans.traceLow(span)) && traces.contains(spans.trace(span))))
                && accepts(spans, analysis.tree().root(span));
    }

    private boolean accepts(Spans spans, int request) {
        return spans.start(request) >= from
                && spans.start(request) < to
                && (services.isEmpty() || services.contains(spans.service(request)))
                && (operations.isEmpty() || operations.contains(spans.operation(request)));
    }
}
