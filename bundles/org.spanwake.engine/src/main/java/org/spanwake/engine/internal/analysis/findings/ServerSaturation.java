package org.spanwake.engine.internal.analysis.findings;

import com.carrotsearch.hppc.cursors.IntLongCursor;
import java.util.Arrays;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.IntToLongFunction;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.spanwake.engine.internal.analysis.Analysis;
import org.spanwake.engine.internal.analysis.summary.Operation;
import org.spanwake.engine.internal.analysis.summary.Summary;
import org.spanwake.engine.internal.model.spans.Spans;
import org.spanwake.engine.internal.path.Delay;
import org.spanwake.engine.internal.path.PathAggregator;
import org.spanwake.engine.internal.store.Sorted;
import org.spanwake.engine.internal.text.Words;
import org.spanwake.engine.internal.totals.Amounts;
import org.spanwake.engine.internal.totals.QueuedBehind;

/** Requests waited in their sockets, or in the server's own queue, before any span began. */
final class ServerSaturation implements Rule {

    /** The holders are named for this many of the longest waits. */
    private static final int MOST_WALKED = 1000;

    private static final String PAUSE = "a stop-the-world pause";

    @Override
    public Stream<Finding> apply(Summary summary) {
        return summary.operations().stream()
                .filter(operation -> queued(operation) > 0
                        && queued(operation)
                                >= FindingThresholds.NOTABLE_BEFORE_SPAN
                                        * operation.all().nanos())
                .flatMap(operation -> report(summary, operation));
    }

    private static long queued(Operation operation) {
        return LongStream.of(operation.queuedBefore()).sum();
    }

    private static Stream<Finding> report(Summary summary, Operation operation) {
        Analysis analysis = summary.analysis();
        Spans spans = analysis.spans();
        IntToLongFunction queued = request -> Math.max(0, analysis.queued().get(request));
        int[] slowestFirst = Sorted.by(
                operation.requests().stream().toArray(),
                request -> -queued.applyAsLong(request) - spans.duration(request));
        Map<String, Long> holders = new TreeMap<>();
        long walked = 0;
        PathAggregator<QueuedBehind> paths = QueuedBehind.aggregator(analysis.graph());
        for (int request : Arrays.copyOf(slowestFirst, Math.min(MOST_WALKED, slowestFirst.length))) {
            QueuedBehind behind = QueuedBehind.of(paths, spans, request, queued.applyAsLong(request));
            for (IntLongCursor holder : behind.byRequest(analysis.graph(), request)) {
                holders.merge(spans.operation(holder.key), holder.value, Long::sum);
            }
            holders.merge(PAUSE, behind.paused(), Long::sum);
            walked += queued.applyAsLong(request);
        }
        int[] slow = Arrays.copyOf(slowestFirst, Math.max(1, slowestFirst.length / 10));
        long slowQueued = IntStream.of(slow).mapToLong(queued).sum();
        double tail = Words.share(
                slowQueued,
                slowQueued + IntStream.of(slow).mapToLong(spans::duration).sum());
        Map<String, Long> ranked = Amounts.largestFirst(holders);
        long whole = walked;
        String main = ranked.keySet().stream()
                .filter(holder -> 2 * ranked.getOrDefault(holder, 0L) > whole)
                .findFirst()
                .orElse("");
        // Reading and parsing a request take time too. A short wait warns only if something else had the thread.
        boolean held =
                ranked.values().stream().mapToLong(Long::longValue).sum() >= FindingThresholds.NOTABLE_IN_TAIL * walked;
        double share =
                Words.share(queued(operation), queued(operation) + summary.all().nanos());
        return Stream.of(new Finding(
                "server-saturation",
                held || queued(operation) >= FindingThresholds.ORDINARY * operation.queuedBefore().length
                        ? Finding.Severity.of(share, 0)
                        : Finding.Severity.INFO,
                operation.name() + " waited " + Words.duration(queued(operation)) + " before its first span began"
                        + (main.isEmpty() ? "." : ", behind " + main + "."),
                "In " + operation.label() + ", the median request waited "
                        + Words.duration(Sorted.percentile(operation.queuedBefore(), 50))
                        + " after its packet arrived, and the median span took "
                        + Words.duration(operation.percentile(50))
                        + ". No span shows this wait. "
                        + (ranked.isEmpty()
                                ? "No other request had the threads that served them"
                                : "The threads that served them were held by " + Impact.list(ranked, walked))
                        + ". Counted from arrival, it makes up " + Words.percent(tail)
                        + " of the time of the slowest requests.",
                main.equals(PAUSE)
                        ? "See which operation paused the process with -Xlog:safepoint,gc."
                        : "Add handler threads or replicas, make the handlers faster or give the slow ones"
                                + " threads of their own, or shed load.",
                queued(operation),
                tail,
                IntStream.of(slow).limit(Impact.NAMED).boxed().toList(),
                main.equals(PAUSE) ? Delay.PAUSE.finding() : ""));
    }
}
