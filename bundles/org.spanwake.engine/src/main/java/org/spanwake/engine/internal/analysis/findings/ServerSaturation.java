package org.spanwake.engine.internal.analysis.findings;

import static org.spanwake.engine.internal.analysis.findings.WaitsBeforeSpans.PAUSE;

import java.util.Arrays;
import java.util.Map;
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
import org.spanwake.engine.internal.store.Sorted;
import org.spanwake.engine.internal.text.Words;

/** Reports requests that waited in their sockets, or in the server's own queue, before any span began. */
final class ServerSaturation implements Rule {
    /** Only this many of the slowest requests are walked to find out what held their threads. */
    private static final int MOST_WALKED = 1000;

    /** What the wait was for, in words that end the headline, with the advice and the finding of that cause. */
    private record Reading(String clause, String advice, String effectOf) {}

    @Override
    public Stream<Finding> apply(Summary summary) {
        WaitsBeforeSpans.Walker walker = new WaitsBeforeSpans.Walker(summary.analysis());
        return summary.operations().stream()
                .filter(ServerSaturation::isNotable)
                .map(operation -> finding(summary, operation, walker));
    }

    private static boolean isNotable(Operation operation) {
        long queued = LongStream.of(operation.queuedBefore()).sum();
        return queued > 0
                && queued
                        >= FindingThresholds.NOTABLE_BEFORE_SPAN
                                * operation.all().nanos();
    }

    private static Finding finding(Summary summary, Operation operation, WaitsBeforeSpans.Walker walker) {
        Analysis analysis = summary.analysis();
        Spans spans = analysis.spans();
        IntToLongFunction queued = request -> Math.max(0, analysis.queued().get(request));
        IntToLongFunction latency = request -> queued.applyAsLong(request) + spans.duration(request);
        int[] slowestFirst = Sorted.by(operation.requests().toArray(), request -> -latency.applyAsLong(request));
        int[] slow = Arrays.copyOf(slowestFirst, Math.max(1, slowestFirst.length / 10));
        double tail = Words.share(sum(slow, queued), sum(slow, latency));

        int[] walked = Arrays.copyOf(slowestFirst, Math.min(MOST_WALKED, slowestFirst.length));
        long walkedNanos = sum(walked, queued);
        WaitsBeforeSpans waits = walker.walk(walked);
        Map<String, Long> holders = waits.holders();
        long heldNanos = holders.values().stream().mapToLong(Long::longValue).sum();

        long lost = LongStream.of(operation.queuedBefore()).sum();
        double share = Words.share(lost, lost + summary.all().nanos());
        // Reading and parsing a request take time too. A short wait warns only if something else had the thread.
        boolean warns = heldNanos >= FindingThresholds.NOTABLE_IN_TAIL * walkedNanos
                || lost >= FindingThresholds.ORDINARY * operation.queuedBefore().length;
        String heldBy = holders.isEmpty()
                ? "No other request had the threads that served them"
                : "The threads that served them were held by " + Impact.list(holders, walkedNanos);
        Reading reading = reading(analysis, walked, walkedNanos, waits);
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

    private static Reading reading(Analysis analysis, int[] requests, long nanos, WaitsBeforeSpans waits) {
        String holder = WaitsBeforeSpans.mostOf(waits.holders(), nanos);
        if (holder.equals(PAUSE)) {
            return new Reading(
                    ", behind " + PAUSE,
                    "See which operation paused the process with -Xlog:safepoint,gc.",
                    Delay.PAUSE.finding());
        }
        CarrierWaitBeforeSpan carrier =
                CarrierWaitBeforeSpan.of(waits.forCarriers(), nanos).orElse(null);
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

    private static long sum(int[] requests, IntToLongFunction nanos) {
        return IntStream.of(requests).mapToLong(nanos).sum();
    }
}
