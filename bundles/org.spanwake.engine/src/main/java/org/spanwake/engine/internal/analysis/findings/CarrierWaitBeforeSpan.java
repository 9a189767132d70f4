package org.spanwake.engine.internal.analysis.findings;

import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import java.util.function.Predicate;
import org.spanwake.engine.internal.analysis.Analysis;
import org.spanwake.engine.internal.path.Blame;
import org.spanwake.engine.internal.path.BlameClassifier;
import org.spanwake.engine.internal.path.CpuOccupants;
import org.spanwake.engine.internal.path.Delay;
import org.spanwake.engine.internal.path.PathAggregator;
import org.spanwake.engine.internal.totals.BlameTotals;

/**
 * The wait of new virtual threads or goroutines for their first carrier. A server starts one for each request, so it
 * comes before the request's first span.
 *
 * @param delay whether the carriers were mostly busy or pinned
 * @param clause words that follow "waited"
 */
record CarrierWaitBeforeSpan(Delay delay, String clause) {
    /** Empty unless that was most of the {@code nanos} that some requests waited before their spans. */
    static Optional<CarrierWaitBeforeSpan> of(Analysis analysis, int[] requests, long nanos) {
        if (analysis.tracedHosts().stream().noneMatch(host -> host.kernel().hasUserThreads())) {
            return Optional.empty();
        }
        Map<Blame, Long> waits = carrierWaits(analysis, requests);
        long all = sum(waits, blame -> true);
        if (2 * all <= nanos) {
            return Optional.empty();
        }
        boolean pinned = 2 * sum(waits, blame -> blame.delay() == Delay.PINNED_CARRIER) > all;
        String holder = most(waits, Blame::holder);
        String frame = most(waits, blame -> blame.site().holderFrame());
        String clause = "for a " + waits.keySet().iterator().next().detail() + (pinned ? " that was pinned" : "")
                + (holder.isEmpty() ? "" : ", held by " + holder + (frame.isEmpty() ? "" : " in " + frame));
        return Optional.of(new CarrierWaitBeforeSpan(pinned ? Delay.PINNED_CARRIER : Delay.CARRIER, clause));
    }

    private static Map<Blame, Long> carrierWaits(Analysis analysis, int[] requests) {
        BlameClassifier blames = new BlameClassifier(analysis.graph(), CpuOccupants.BY_THREAD, analysis.stacks());
        PathAggregator<BlameTotals> paths = new PathAggregator<>(analysis.graph(), () -> new BlameTotals(blames));
        Map<Blame, Long> waits = new LinkedHashMap<>();
        for (int request : requests) {
            long start = analysis.spans().start(request);
            BlameTotals totals = paths.sumOfThread(
                    request, start - Math.max(0, analysis.queued().get(request)), start);
            for (int i = 0; i < totals.size(); i++) {
                waits.merge(blames.get(totals.blame(i)), totals.nanos(i), Long::sum);
            }
        }
        waits.keySet().removeIf(blame -> !blame.delay().isForCarrier());
        return waits;
    }

    private static long sum(Map<Blame, Long> waits, Predicate<Blame> wanted) {
        return waits.entrySet().stream()
                .filter(wait -> wanted.test(wait.getKey()))
                .mapToLong(Map.Entry::getValue)
                .sum();
    }

    /** The name that has more than half of the time, or the empty string. */
    private static String most(Map<Blame, Long> waits, Function<Blame, String> name) {
        Map<String, Long> byName = new HashMap<>();
        waits.forEach((blame, nanos) -> byName.merge(name.apply(blame), nanos, Long::sum));
        long all = sum(waits, blame -> true);
        return byName.keySet().stream()
                .filter(one -> 2 * byName.getOrDefault(one, 0L) > all)
                .findFirst()
                .orElse("");
    }

    String advice() {
        return delay == Delay.PINNED_CARRIER ? PinnedCarrier.ADVICE : CarrierShortage.ADVICE;
    }
}
