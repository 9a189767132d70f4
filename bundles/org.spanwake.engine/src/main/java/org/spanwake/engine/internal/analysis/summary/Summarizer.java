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
import java.util.function.Supplier;
import org.spanwake.engine.internal.analysis.Analysis;
import org.spanwake.engine.internal.io.Progress;
import org.spanwake.engine.internal.model.spans.Spans;
import org.spanwake.engine.internal.path.Blame;
import org.spanwake.engine.internal.path.CpuOccupants;
import org.spanwake.engine.internal.store.IntColumn;
import org.spanwake.engine.internal.store.Parallel;
import org.spanwake.engine.internal.store.Sorted;

/** Makes a {@link Summary}. It sums the paths on all cores, and in order of time, as the graph is stored. */
public final class Summarizer {
    static final IntPredicate ALL = request -> true;

    private static final int BATCH = 4096;

    private Summarizer() {}

    public static Summary summarize(Analysis analysis, Progress progress) {
        return summarize(analysis, ALL, progress);
    }

    /** Sums the wanted spans. Each one whose parent is not wanted counts as a request. */
    public static Summary summarize(Analysis analysis, IntPredicate wanted, Progress progress) {
        IntColumn roots = wanted == ALL ? analysis.tree().requestColumn() : new IntColumn();
        if (wanted != ALL) {
            analysis.tree().tops(wanted).forEach(roots::add);
        }
        IntArrayList whole = new IntArrayList(roots.size());
        int cut = 0;
        for (int i = 0; i < roots.size(); i++) {
            int request = roots.get(i);
            if (analysis.spans().isWhole(request)) {
                whole.add(request);
            } else {
                cut++;
            }
        }
        int[] requests = whole.toArray();
        RequestRanking ranking = new RequestRanking(analysis.spans(), requests);
        CpuOccupants occupants = wanted == ALL ? CpuOccupants.byProcess() : CpuOccupants.BY_THREAD;
        LongConsumer done = progress.counting("Summing paths", requests.length);
        Supplier<WorkerTotals> newWorker = () -> new WorkerTotals(analysis, occupants);
        List<WorkerTotals> workers = Parallel.share(requests.length, BATCH, newWorker, (worker, from, to) -> {
            for (int i = from; i < to; i++) {
                worker.add(requests[i], ranking.groups[i]);
            }
            done.accept(to - from);
        });
        return merge(analysis, ranking, workers, cut, wanted);
    }

    private static Summary merge(
            Analysis analysis, RequestRanking ranking, List<WorkerTotals> workers, long cut, IntPredicate wanted) {
        List<Operation> operations = new ArrayList<>();
        GroupTotals all = new GroupTotals();
        GroupTotals slow = new GroupTotals();
        for (int number = 0; number < ranking.operations.size(); number++) {
            Operation operation = mergeOperation(analysis.spans(), ranking, workers, number);
            operations.add(operation);
            all.addAll(operation.all());
            slow.addAll(operation.slow());
        }
        Comparator<Operation> mostTimeFirst =
                Comparator.comparingLong(operation -> -operation.all().nanos());
        operations.sort(mostTimeFirst.thenComparingLong(
                operation -> operation.durations().get(0)));
        Map<Blame, WorstRequests> examples = new HashMap<>();
        workers.forEach(worker -> worker.addExamplesTo(examples));
        return new Summary(analysis, operations, all, slow, examples, ranking.slowest, cut, new HashMap<>(), wanted);
    }

    private static Operation mergeOperation(
            Spans spans, RequestRanking ranking, List<WorkerTotals> workers, int number) {
        GroupTotals all = new GroupTotals();
        GroupTotals typical = new GroupTotals();
        GroupTotals slow = new GroupTotals();
        GroupTotals outliers = new GroupTotals();
        LongArrayList queued = new LongArrayList();
        LongArrayList withQueue = new LongArrayList();
        for (int band = 0; band < RequestRanking.BANDS; band++) {
            GroupTotals group = new GroupTotals();
            for (WorkerTotals worker : workers) {
                worker.addTo(number * RequestRanking.BANDS + band, group, queued, withQueue);
            }
            all.addAll(group);
            if ((band & RequestRanking.TYPICAL) != 0) {
                typical.addAll(group);
            }
            if ((band & RequestRanking.SLOW) != 0) {
                slow.addAll(group);
            }
            if ((band & RequestRanking.OUTLIER) != 0) {
                outliers.addAll(group);
            }
        }
        RequestRanking.Ranked ranked = ranking.operations.get(number);
        int request = ranked.requests().get(0);
        return new Operation(
                spans.service(request),
                spans.operation(request),
                ranked.requests(),
                ranked.durations(),
                Sorted.copy(queued),
                Sorted.copy(withQueue),
                all,
                typical,
                slow,
                outliers);
    }
}
