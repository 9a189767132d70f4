package org.spanwake.engine.internal.summary;

import com.carrotsearch.hppc.IntArrayList;
import com.carrotsearch.hppc.LongArrayList;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.function.IntPredicate;
import java.util.function.LongConsumer;
import org.spanwake.engine.internal.analysis.Analysis;
import org.spanwake.engine.internal.column.Cores;
import org.spanwake.engine.internal.column.IntColumn;
import org.spanwake.engine.internal.column.Sorted;
import org.spanwake.engine.internal.path.Occupants;
import org.spanwake.engine.internal.recording.Progress;
import org.spanwake.engine.internal.sync.Spans;

/** Sums every whole request's path into its operation: on all cores, and in order of time, as the graph is stored. */
public final class Summarizer {
    static final IntPredicate ALL = request -> true;

    private static final int BATCH = 4096;

    private final Analysis analysis;
    private final Spans spans;
    private final int[] requests;
    private final Ranking ranking;

    private Summarizer(Analysis analysis, int[] requests) {
        this.analysis = analysis;
        this.spans = analysis.spans();
        this.requests = requests;
        this.ranking = new Ranking(spans, requests);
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
                summarizer.walk(wanted == ALL ? Occupants.byProcess() : Occupants.BY_THREAD, progress), cut, wanted);
    }

    private List<Share> walk(Occupants occupants, Progress progress) {
        LongConsumer done = progress.counting("Summing paths", requests.length);

        return Cores.share(requests.length, BATCH, () -> new Share(analysis, occupants), (share, from, to) -> {
            for (int i = from; i < to; i++) {
                share.add(requests[i], ranking.groups[i]);
            }
            done.accept(to - from);
        });
    }

    private Summary gather(List<Share> shares, long cutRequests, IntPredicate wanted) {
        List<Operation> operations = new ArrayList<>();
        Tally all = new Tally();
        Tally slow = new Tally();
        for (int number = 0; number < ranking.durations.size(); number++) {
            Operation operation = gather(shares, number);
            operations.add(operation);
            all.addAll(operation.all());
            slow.addAll(operation.slow());
        }
        operations.sort(Comparator.comparingLong(
                        (Operation operation) -> -operation.all().nanos())
                .thenComparingLong(operation -> operation.durations().get(0)));
        Examples examples = new Examples();
        shares.forEach(share -> examples.addAll(share.examples()));
        return new Summary(
                analysis, operations, all, slow, examples, ranking.slowest, cutRequests, new HashMap<>(), wanted);
    }

    private Operation gather(List<Share> shares, int number) {
        Tally all = new Tally();
        Tally typical = new Tally();
        Tally slow = new Tally();
        Tally outliers = new Tally();
        LongArrayList queued = new LongArrayList();
        LongArrayList withQueue = new LongArrayList();
        for (int band = 0; band < Ranking.BANDS; band++) {
            Tally tally = new Tally();
            for (Share share : shares) {
                share.addTo(number * Ranking.BANDS + band, tally, queued, withQueue);
            }
            all.addAll(tally);
            if ((band & Ranking.TYPICAL) != 0) {
                typical.addAll(tally);
            }
            if ((band & Ranking.SLOW) != 0) {
                slow.addAll(tally);
            }
            if ((band & Ranking.OUTLIER) != 0) {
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
