package org.spanwake.engine.internal.findings;

import java.util.function.IntToLongFunction;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.spanwake.engine.internal.analysis.Analysis;
import org.spanwake.engine.internal.column.Sorted;
import org.spanwake.engine.internal.summary.Operation;
import org.spanwake.engine.internal.summary.Summary;
import org.spanwake.engine.internal.sync.Spans;
import org.spanwake.engine.internal.text.Words;

/** Requests waited in their sockets before any span began. */
final class ServerSaturation implements Rule {
    /** The least wait that is reported, as a share of the time that the spans themselves took. */
    private static final double NOTABLE = 0.5;

    private static final int EXAMPLES = 3;

    @Override
    public Stream<Finding> apply(Summary summary) {
        return summary.operations().stream()
                .filter(operation -> queued(operation) > 0
                        && queued(operation) >= NOTABLE * operation.all().nanos())
                .map(operation -> finding(summary, operation));
    }

    private static long queued(Operation operation) {
        return LongStream.of(operation.queuedBefore()).sum();
    }

    private static Finding finding(Summary summary, Operation operation) {
        Analysis analysis = summary.analysis();
        Spans spans = analysis.spans();
        int[] own = analysis.tree()
                .requests()
                .filter(summary.covers())
                .filter(r -> spans.operation(r).equals(operation.name())
                        && spans.service(r).equals(operation.service()))
                .toArray();
        IntToLongFunction queued = request -> Math.max(0, analysis.arrivals().queuedBefore(request));
        int[] slow = IntStream.of(Sorted.by(own, request -> -queued.applyAsLong(request) - spans.duration(request)))
                .limit(Math.max(1, own.length / 10))
                .toArray();
        long slowQueued = IntStream.of(slow).mapToLong(queued).sum();
        double tail = Words.share(
                slowQueued,
                slowQueued + IntStream.of(slow).mapToLong(spans::duration).sum());
        return new Finding(
                "server-saturation",
                queued(operation) >= operation.all().nanos() ? Finding.Severity.CRITICAL : Finding.Severity.WARNING,
                "Requests for " + operation.label() + " waited " + Words.duration(queued(operation))
                        + " in all before their first span began.",
                "The median request waited " + Words.duration(Sorted.percentile(operation.queuedBefore(), 50))
                        + " after its packet arrived, and the median span took "
                        + Words.duration(operation.percentile(50))
                        + ". No span shows this wait. Counted from arrival, it makes up " + Words.percent(tail)
                        + " of the time of the slowest requests.",
                "Add handler threads or replicas, make the handlers faster, or shed load.",
                queued(operation),
                tail,
                IntStream.of(slow).limit(EXAMPLES).boxed().toList());
    }
}
