package org.spanwake.engine.internal.analysis.findings;

import com.carrotsearch.hppc.cursors.IntLongCursor;
import java.util.HashMap;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Collectors;
import org.spanwake.engine.internal.analysis.Analysis;
import org.spanwake.engine.internal.analysis.summary.GroupTotals;
import org.spanwake.engine.internal.model.spans.Spans;
import org.spanwake.engine.internal.path.BlameClassifier;
import org.spanwake.engine.internal.path.CpuOccupants;
import org.spanwake.engine.internal.path.PathAggregator;
import org.spanwake.engine.internal.store.Sorted;
import org.spanwake.engine.internal.totals.Amounts;
import org.spanwake.engine.internal.totals.BlameTotals;
import org.spanwake.engine.internal.totals.QueuedBehind;

/**
 * What some requests waited for before their first spans.
 *
 * @param holders the operations and pauses that held their threads, largest first
 * @param forCarriers the blames of their waits for a carrier
 */
record WaitsBeforeSpans(Map<String, Long> holders, GroupTotals forCarriers) {
    static final String PAUSE = "a pause of the JVM";

    /** Walks the waits of any number of groups of requests. Not thread-safe. */
    static final class Walker {
        private final Analysis analysis;
        private final BlameClassifier blames;
        private final PathAggregator<QueuedBehind> aggregator;

        Walker(Analysis analysis) {
            this.analysis = analysis;
            blames = new BlameClassifier(analysis.graph(), CpuOccupants.BY_THREAD, analysis.stacks());
            aggregator = QueuedBehind.aggregator(analysis.graph(), blames);
        }

        WaitsBeforeSpans walk(int[] requests) {
            Spans spans = analysis.spans();
            Map<Integer, QueuedBehind> byRequest = new HashMap<>();
            Map<String, Long> holders = new TreeMap<>();
            GroupTotals forCarriers = new GroupTotals();
            for (int request : Sorted.by(requests, spans::start)) {
                QueuedBehind behind = QueuedBehind.of(
                        aggregator, spans, request, analysis.queued().get(request));
                byRequest.put(request, behind);
                holders.merge(PAUSE, behind.paused(), Long::sum);
                BlameTotals waits = behind.forCarriers();
                for (int i = 0; i < waits.size(); i++) {
                    forCarriers.add(blames.get(waits.blame(i)), waits.nanos(i));
                }
            }
            for (IntLongCursor holder : QueuedBehind.byOtherRequest(spans, byRequest)) {
                holders.merge(spans.operation(holder.key), holder.value, Long::sum);
            }
            return new WaitsBeforeSpans(Amounts.largestFirst(holders), forCarriers);
        }
    }

    /** The name that has more than half of some time, or the empty string. The amounts are largest first. */
    static String mostOf(Map<String, Long> amounts, long nanos) {
        return amounts.entrySet().stream()
                .limit(1)
                .filter(largest -> 2 * largest.getValue() > nanos)
                .map(Map.Entry::getKey)
                .collect(Collectors.joining());
    }
}
