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
import org.spanwake.engine.internal.graph.Lane;
import org.spanwake.engine.internal.model.spans.Spans;
import org.spanwake.engine.internal.path.Delay;
import org.spanwake.engine.internal.path.PathAggregator;
import org.spanwake.engine.internal.store.Sorted;
import org.spanwake.engine.internal.text.Words;
import org.spanwake.engine.internal.totals.Amounts;
import org.spanwake.engine.internal.totals.QueuedBehind;

/** Reports requests that waited in their sockets, or in the server's own queue, before any span began. */
final class ServerSaturation implements Rule {
    /** Only this many of the slowest requests are walked to find out what held their threads. */
    private static final int MOST_WALKED = 1000;

    private static final String PAUSE = "a pause of the JVM";

    /** What the wait was for, in words that end the headline, with the advice and the finding of that cause. */
    private record Reading(String clause, String advice, String effectOf) {}

    @Override
    public Stream<Finding> apply(Summary summary) {
        return summary.operations().stream()
                .filter(ServerSaturation::isNotable)
                .map(operation -> finding(summary, operation));
    }

    private static boolean isNotable(Operation operation) {
        long queued = LongStream.of(operation.queuedBefore()).sum();
        return queued > 0
                && queued
                        >= FindingThresholds.NOTABLE_BEFORE_SPAN
                                * operation.all().nanos();
    }

    private static Finding finding(Summary summary, Operation operation) {
        Analysis analysis = summary.analysis();
        Spans spans = analysis.spans();
        IntToLongFunction queued = request -> Math.max(0, analysis.queued().get(request));
        IntToLongFunction latency = request -> queued.applyAsLong(request) + spans.duration(request);
        int[] slowestFirst = Sorted.by(operation.requests().toArray(), request -> -latency.applyAsLong(request));
        int[] slow = Arrays.copyOf(slowestFirst, Math.max(1, slowestFirst.length / 10));
        double tail = Words.share(sum(slow, queued), sum(slow, latency));

        int[] walked = Arrays.copyOf(slowestFirst, Math.min(MOST_WALKED, slowestFirst.length));
        long walkedNanos = sum(walked, queued);
        Map<String, Long> holders = holders(analysis, walked);
        String mainHolder = holders.keySet().stream()
                .filter(holder -> 2 * holders.getOrDefault(holder, 0L) > walkedNanos)
                .findFirst()
                .orElse("");
        long heldNanos = holders.values().stream().mapToLong(Long::longValue).sum();

        long lost = LongStream.of(operation.queuedBefore()).sum();
        double share = Words.share(lost, lost + summary.all().nanos());
        // Reading and parsing a request take time too. A short wait warns only if something else had the thread.
        boolean warns = heldNanos >= FindingThresholds.NOTABLE_IN_TAIL * walkedNanos
                || lost >= FindingThresholds.ORDINARY * operation.queuedBefore().length;
        String heldBy = holders.isEmpty()
                ? "No other request had the threads that served them"
                : "The threads that served them were held by " + Impact.list(holders, walkedNanos);
        Reading reading = reading(analysis, walked, walkedNanos, mainHolder);
        return new Finding(
                "server-saturation",
                warns ? Finding.Severity.of(share, 0) : Finding.Severity.INFO,
                operation.name() + " waited " + Words.duration(lost) + " before its first span began" + reading.clause
                        + ".",
                "In " + operation.label() + ", the median request waited "
                        + Words.duration(Sorted.percentile(operation.queuedBefore(), 50))
                        + " after its packet arrived, and the median span took "
                        + Words.duration(operation.percentile(50)) + ". No span shows this wait. " + heldBy
                        + ". Counted from arrival, it makes up " + Words.percent(tail)
                        + " of the time of the slowest requests.",
                reading.advice,
                lost,
                tail,
                IntStream.of(slow).limit(Impact.NAMED).boxed().toList(),
                reading.effectOf);
    }

    private static Reading reading(Analysis analysis, int[] requests, long nanos, String holder) {
        if (holder.equals(PAUSE)) {
            return new Reading(
                    ", behind " + PAUSE,
                    "See which operation paused the process with -Xlog:safepoint,gc.",
                    Delay.PAUSE.finding());
        }
        CarrierWaitBeforeSpan carrier =
                CarrierWaitBeforeSpan.of(analysis, requests, nanos).orElse(null);
        if (carrier != null) {
            return new Reading(
                    ", " + carrier.clause(), carrier.advice(), carrier.delay().finding());
        } else if (!holder.isEmpty() && areOnEventLoops(analysis, requests)) {
            return new Reading(
                    ", behind " + holder + ", which blocked the event loop", PoolQueueing.UNBLOCK_THE_LOOP, "");
        }
        return new Reading(
                holder.isEmpty() ? "" : ", behind " + holder,
                "Add handler threads or replicas, make the handlers faster or give the slow ones threads of their own,"
                        + " or shed load.",
                "");
    }

    private static boolean areOnEventLoops(Analysis analysis, int[] requests) {
        return IntStream.of(requests)
                .mapToObj(analysis.graph()::laneOf)
                .allMatch(lane -> lane != null && lane.role().equals(Lane.EVENT_LOOP));
    }

    /** The operations and pauses that held the threads of some requests while those queued, largest first. */
    private static Map<String, Long> holders(Analysis analysis, int[] requests) {
        Map<String, Long> holders = new TreeMap<>();
        PathAggregator<QueuedBehind> aggregator = QueuedBehind.aggregator(analysis.graph());
        for (int request : requests) {
            long queued = analysis.queued().get(request);
            QueuedBehind behind = QueuedBehind.of(aggregator, analysis.spans(), request, queued);
            for (IntLongCursor holder : behind.byRequest(analysis.graph(), request)) {
                holders.merge(analysis.spans().operation(holder.key), holder.value, Long::sum);
            }
            holders.merge(PAUSE, behind.paused(), Long::sum);
        }
        return Amounts.largestFirst(holders);
    }

    private static long sum(int[] requests, IntToLongFunction nanos) {
        return IntStream.of(requests).mapToLong(nanos).sum();
    }
}
