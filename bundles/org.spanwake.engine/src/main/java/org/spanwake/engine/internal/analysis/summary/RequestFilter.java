package org.spanwake.engine.internal.analysis.summary;

import com.carrotsearch.hppc.IntStack;
import java.util.BitSet;
import java.util.Set;
import java.util.stream.IntStream;
import org.spanwake.engine.internal.analysis.Analysis;
import org.spanwake.engine.internal.model.spans.Spans;
import org.spanwake.engine.internal.model.spans.TraceId;

/**
 * Selects requests by trace, service, operation and start. An empty set allows all.
 *
 * @param from the least start of a request, in Unix nanoseconds
 * @param to a time before which it must start
 * @param anySpan whether any span counts as a request if it passes, and no span above it does. Otherwise only roots do
 */
public record RequestFilter(
        Set<TraceId> traces, Set<String> services, Set<String> operations, long from, long to, boolean anySpan) {
    public boolean isAll() {
        return traces.isEmpty() && !narrows();
    }

    /** Whether it has a condition other than the trace ids. */
    public boolean narrows() {
        return hasNames() || from != Long.MIN_VALUE || to != Long.MAX_VALUE;
    }

    /** Whether it asks for a service or an operation. */
    public boolean hasNames() {
        return !services.isEmpty() || !operations.isEmpty();
    }

    public RequestFilter onAnySpan() {
        return new RequestFilter(traces, services, operations, from, to, true);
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
        if (hasNames() && anySpan) {
            wanted.and(belowAccepted(analysis));
        } else if (narrows()) {
            for (int span = wanted.nextSetBit(0); span >= 0; span = wanted.nextSetBit(span + 1)) {
                wanted.set(span, accepts(spans, analysis.tree().root(span)));
            }
        }
        return wanted;
    }

    /** The spans that pass, and all below them. */
    private BitSet belowAccepted(Analysis analysis) {
        BitSet below = new BitSet();
        IntStack pending = new IntStack();
        IntStream.range(0, analysis.spans().size())
                .filter(span -> accepts(analysis.spans(), span))
                .forEach(pending::push);
        while (!pending.isEmpty()) {
            int span = pending.pop();
            if (!below.get(span)) {
                below.set(span);
                analysis.tree().children(span).forEach(pending::push);
            }
        }
        return below;
    }

    private boolean accepts(Spans spans, int request) {
        return spans.start(request) >= from
                && spans.start(request) < to
                && (services.isEmpty() || services.contains(spans.service(request)))
                && (operations.isEmpty() || operations.contains(spans.operation(request)));
    }
}
