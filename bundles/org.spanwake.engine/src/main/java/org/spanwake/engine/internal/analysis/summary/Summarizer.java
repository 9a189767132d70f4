package org.spanwake.engine.internal.analysis.summary;

import com.carrotsearch.hppc.IntArrayList;
import com.carrotsearch.hppc.LongArrayList;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.IntPredicate;
import java.util.function.LongConsumer;
import org.spanwake.engine.internal.analysis.Analysis;
import org.spanwake.engine.internal.io.Progress;
import org.spanwake.engine.internal.model.spans.Spans;
import org.spanwake.engine.internal.path.Blame;
import org.spanwake.engine.internal.path.CpuOccupants;
import org.spanwake.engine.internal.store.IntColumn;
import org.spanwake.engine.internal.store.Parallel;
import org.spanwake.engine.internal.store.Sorted;

/** Sums every whole request's path into its operation: on all cores, and in order of time, as the graph is stored. */
public final class Summarizer {
    static final IntPredicate ALL = request -> true;

    private static final int BATCH = 4096;

    private final Analysis analysis;
    private final Spans spans;
    private final int[] requests;
    private final RequestRanking ranking;

    private Summarizer(Analysis analysis, int[] requests) {
        this.analysis = analysis;
        this.spans = analysis.spans();
        this.requests = requests;
        this.ranking = new RequestRanking(spans, requests);
    }

    public static Summary summarize(Analysis analysis, Progress progress) {
        return summarize(analysis, ALL, progress);
    }

    public static Summary summarize(Analysis analysis, IntPredicate wanted, Progress progress) {
        IntColumn roots = analysis.tree().requestColumn();
        IntArrayList whole = new IntArrayList(roots.size());
        int cut = 0;
        for (int i = 0; i < roots.size(); i++) {
            int request = roots.get(i);
            if (!wanted.test(request)) {
                continue;
            } else if (analysis.spans().isWhole(request)) {
                whole.add(request);
            } else {
                cut++;
            }
        }
        Summarizer summarizer = new Summarizer(analysis, whole.toArray());

        return summarizer.gather(
                summarizer.walk(wanted == ALL ? CpuOccupants.byProcess() : CpuOccupants.BY_THREAD, progress),
                cut,
                wanted);
    }

    private List<WorkerTotals> walk(CpuOccupants occupants, Progress progress) {
        LongConsumer done = progress.counting("Summing paths", requests.length);

        return Parallel.share(
                requests.length, BATCH, () -> new WorkerTotals(analysis, occupants), (share, from, to) -> {
                    for (int i = from; i < to; i++) {
                        share.add(requests[i], ranking.groups[i]);
                    }
                    done.accept(to - from);
                });
    }

    private Summary gather(List<WorkerTotals> shares, long cutRequests, IntPredicate wanted) {
        List<Operation> operations = new ArrayList<>();
        GroupTotals all = new GroupTotals();
        GroupTotals slow = new GroupTotals();
        for (int number = 0; number < ranking.durations.size(); number++) {
            Operation operation = gather(shares, number);
            operations.add(operation);
            all.addAll(operation.all());
            slow.addAll(operation.slow());
        }
        operations.sort(Comparator.comparingLong(
                        (Operation operation) -> -operation.all().nanos())
                .thenComparingLong(operation -> operation.durations().get(0)));
        Map<Blame, WorstRequests> examples = new HashMap<>();
        shares.forEach(share -> share.addExamplesTo(examples));
        return new Summary(
                analysis, operations, all, slow, examples, ranking.slowest, cutRequests, new HashMap<>(), wanted);
    }

    private Operation gather(List<WorkerTotals> shares, int number) {
        GroupTotals all = new GroupTotals();
        GroupTotals typical = new GroupTotals();
        GroupTotals slow = new GroupTotals();
        GroupTotals outliers = new GroupTotals();
        LongArrayList queued = new LongArrayList();
        LongArrayList withQueue = new LongArrayList();
        for (int band = 0; band < RequestRanking.BANDS; band++) {
            GroupTotals tally = new GroupTotals();
            for (WorkerTotals share : shares) {
                share.addTo(number * RequestRanking.BANDS + band, tally, queued, withQueue);
            }
            all.addAll(tally);
            if ((band & RequestRanking.TYPICAL) != 0) {
                typical.addAll(tally);
            }
            if ((band & RequestRanking.SLOW) != 0) {
                slow.addAll(tally);
            }
            if ((band & RequestRanking.OUTLIER) != 0) {
                outliers.addAll(tally);
            }
        }
        int request = ranking.ranked.get(number).get(0);
        return new Operation(
                spans.service(request),
                spans.operation(request),
                ranking.ranked.get(number),
                ranking.durations.get(number),
                Sorted.copy(queued),
                Sorted.copy(withQueue),
                all,
                typical,
                slow,
                outliers);
    }
}
