package org.spanwake.engine.internal.summary;

import com.carrotsearch.hppc.IntArrayList;
import com.carrotsearch.hppc.LongArrayList;
import com.carrotsearch.hppc.LongIntHashMap;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.IntPredicate;
import java.util.function.LongConsumer;
import java.util.stream.IntStream;
import org.spanwake.engine.internal.analysis.Analysis;
import org.spanwake.engine.internal.column.IntColumn;
import org.spanwake.engine.internal.column.LongColumn;
import org.spanwake.engine.internal.column.Sorted;
import org.spanwake.engine.internal.recording.Progress;
import org.spanwake.engine.internal.sync.Spans;

/** Sums every whole request's path into its operation: on all cores, and in order of time, as the graph is stored. */
public final class Summarizer {
    static final IntPredicate ALL = request -> true;

    private static final int SLOWEST = 5;
    private static final int BATCH = 4096;

    // A request's group is its operation's number and these two bits.
    private static final int TYPICAL = 1;
    private static final int SLOW = 2;
    private static final int BANDS = 4;

    private final Analysis analysis;
    private final Spans spans;
    private final int[] requests;
    private final int[] groups;

    /** For each operation, its requests from the fastest, and their durations. */
    private final List<IntColumn> ranked = new ArrayList<>();

    private final List<LongColumn> durations = new ArrayList<>();
    private final List<Integer> slowest = new ArrayList<>();

    private Summarizer(Analysis analysis, int[] requests) {
        this.analysis = analysis;
        this.spans = analysis.spans();
        this.requests = requests;
        this.groups = new int[requests.length];
    }

    public static Summary summarize(Analysis analysis, Progress progress) {
        return summarize(analysis, ALL, progress);
    }

    public static Summary summarize(Analysis analysis, IntPredicate wanted, Progress progress) {
        int[] covered = analysis.tree().requests().filter(wanted).toArray();
        int[] whole = IntStream.of(covered).filter(analysis.spans()::isWhole).toArray();
        Summarizer summarizer = new Summarizer(analysis, whole);
        summarizer.rank();
        return summarizer.gather(summarizer.walk(progress), covered.length - whole.length, wanted);
    }

    private void rank() {
        long[] nanos = new long[requests.length];
        LongIntHashMap numbers = new LongIntHashMap();
        IntArrayList counts = new IntArrayList();
        for (int i = 0; i < requests.length; i++) {
            nanos[i] = spans.duration(requests[i]);
            long names = (long) spans.serviceId(requests[i]) << Integer.SIZE | spans.operationId(requests[i]);
            if (numbers.putIfAbsent(names, counts.size())) {
                counts.add(0);
                ranked.add(new IntColumn());
                durations.add(new LongColumn());
            }
            groups[i] = numbers.get(names);
            counts.buffer[groups[i]]++;
        }

        int[] fastestFirst = Sorted.places(nanos);
        for (int i : fastestFirst) {
            int operation = groups[i];
            int rank = ranked.get(operation).size();
            Bands bands = new Bands(counts.get(operation));
            ranked.get(operation).add(requests[i]);
            durations.get(operation).add(nanos[i]);
            groups[i] = operation * BANDS + (bands.isTypical(rank) ? TYPICAL : 0) + (bands.isSlow(rank) ? SLOW : 0);
        }
        for (int i = 1; i <= Math.min(SLOWEST, requests.length); i++) {
            slowest.add(requests[fastestFirst[requests.length - i]]);
        }
    }

    private List<Share> walk(Progress progress) {
        LongConsumer done = progress.counting("Summing paths", requests.length);
        AtomicInteger next = new AtomicInteger();
        int threads = Math.min(Runtime.getRuntime().availableProcessors(), requests.length / BATCH + 1);
        return IntStream.range(0, threads)
                .parallel()
                .mapToObj(thread -> {
                    Share share = new Share(analysis);
                    for (int from = next.getAndAdd(BATCH); from < requests.length; from = next.getAndAdd(BATCH)) {
                        int to = Math.min(requests.length, from + BATCH);
                        for (int i = from; i < to; i++) {
                            share.add(requests[i], groups[i]);
                        }
                        done.accept(to - from);
                    }
                    return share;
                })
                .toList();
    }

    private Summary gather(List<Share> shares, long cutRequests, IntPredicate wanted) {
        List<Operation> operations = new ArrayList<>();
        Tally all = new Tally();
        Tally slow = new Tally();
        for (int number = 0; number < durations.size(); number++) {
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
        return new Summary(analysis, operations, all, slow, examples, slowest, cutRequests, wanted);
    }

    private Operation gather(List<Share> shares, int number) {
        Tally all = new Tally();
        Tally typical = new Tally();
        Tally slow = new Tally();
        LongArrayList queued = new LongArrayList();
        for (int band = 0; band < BANDS; band++) {
            Tally tally = new Tally();
            for (Share share : shares) {
                share.addTo(number * BANDS + band, tally, queued);
            }
            all.addAll(tally);
            if ((band & TYPICAL) != 0) {
                typical.addAll(tally);
            }
            if ((band & SLOW) != 0) {
                slow.addAll(tally);
            }
        }
        int request = ranked.get(number).get(0);
        return new Operation(
                spans.service(request),
                spans.operation(request),
                ranked.get(number),
                durations.get(number),
                Sorted.copy(queued),
                all,
                typical,
                slow);
    }
}
