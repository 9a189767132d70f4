package org.spanwake.engine.internal.analysis;

import java.util.stream.IntStream;
import org.spanwake.engine.internal.model.kernel.Host;
import org.spanwake.engine.internal.model.kernel.KernelThread;
import org.spanwake.engine.internal.model.spans.Spans;
import org.spanwake.engine.internal.store.Timeline;

/** How much of the work of the threads that serve requests lies within spans. Sampling makes that little. */
final class SpanCoverage {
    private SpanCoverage() {}

    /** The share of those threads' running time, between their host's first and last span, that a span owns. */
    static double of(Analysis analysis) {
        Spans spans = analysis.spans();
        long owned = 0;
        long all = 0;
        for (Host host : analysis.graph().hosts()) {
            int[] own = IntStream.range(0, spans.size())
                    .filter(span -> spans.host(span) == host.index())
                    .toArray();
            long from = IntStream.of(own).mapToLong(spans::start).min().orElse(0);
            long to = IntStream.of(own).mapToLong(spans::end).max().orElse(0);
            for (KernelThread thread : host.kernel().threads()) {
                Timeline owners = host.owners().of(thread.index());
                for (int entry = 0; owners.size() > 1 && entry < owners.size(); entry++) {
                    long nanos = running(thread, Math.max(from, owners.start(entry)), Math.min(to, owners.end(entry)));
                    all += nanos;
                    owned += owners.first(entry) == Spans.NONE ? 0 : nanos;
                }
            }
        }
        return all == 0 ? 1 : (double) owned / all;
    }

    private static long running(KernelThread thread, long from, long to) {
        Timeline states = thread.states();
        long nanos = 0;
        for (int entry = states.entryAt(from);
                from < to && entry < states.size() && states.start(entry) < to;
                entry++) {
            if (thread.activity(entry).isOnCpu()) {
                nanos += Math.min(to, states.end(entry)) - Math.max(from, states.start(entry));
            }
        }
        return nanos;
    }
}
