package org.spanwake.engine.internal.summary;

import com.carrotsearch.hppc.IntArrayList;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.IntPredicate;
import java.util.function.LongConsumer;
import java.util.stream.IntStream;
import org.spanwake.engine.internal.analysis.Analysis;
import org.spanwake.engine.internal.column.Sorted;
import org.spanwake.engine.internal.graph.MergedGraph;
import org.spanwake.engine.internal.graph.State;
import org.spanwake.engine.internal.path.PathWalker;
import org.spanwake.engine.internal.recording.Progress;
import org.spanwake.engine.internal.sync.SpanFlag;
import org.spanwake.engine.internal.sync.Spans;

/** Walks every whole request's path once, on all cores, and sums it into its operation. */
public final class Summarizer {
    private static final int SLOWEST = 5;
    private static final int BATCH = 512;

    private record Key(String service, String operation) {}

    /** Requests of one operation that all go to the same tallies. */
    private record Batch(Operation operation, int[] requests, boolean typical, boolean slow) {}

    private record Result(Batch batch, Tally tally, Examples examples) {}

    private Summarizer() {}

    public static Summary summarize(Analysis analysis, Progress progress) {
        return summarize(analysis, request -> true, progress);
    }

    public static Summary summarize(Analysis analysis, IntPredicate wanted, Progress progress) {
        Spans spans = analysis.spans();
        int[] whole = Sorted.by(
                analysis.tree().requests().filter(wanted).filter(spans::isWhole).toArray(), spans::duration);
        Map<Key, IntArrayList> groups = new LinkedHashMap<>();
        for (int request : whole) {
            groups.computeIfAbsent(new Key(spans.service(request), spans.operation(request)), key -> new IntArrayList())
                    .add(request);
        }
        List<Operation> operations = new ArrayList<>();
        List<Batch> batches = new ArrayList<>();
        groups.forEach((key, requests) -> operations.add(plan(analysis, key, requests.toArray(), batches)));

        LongConsumer done = progress.counting("Summing paths", whole.length);
        Tally all = new Tally();
        Tally slow = new Tally();
        Examples examples = new Examples();
        for (Result result : batches.parallelStream()
                .map(batch -> walk(analysis.graph(), batch, done))
                .toList()) {
            Operation operation = result.batch().operation();
            List.of(all, operation.all()).forEach(tally -> tally.addAll(result.tally()));
            if (result.batch().typical()) {
                operation.typical().addAll(result.tally());
            }
            if (result.batch().slow()) {
                List.of(slow, operation.slow()).forEach(tally -> tally.addAll(result.tally()));
            }
            examples.addAll(result.examples());
        }
        operations.sort(Comparator.comparingLong(operation -> -operation.all().nanos()));
        List<Integer> slowest = IntStream.range(0, Math.min(SLOWEST, whole.length))
                .mapToObj(i -> whole[whole.length - 1 - i])
                .toList();
        return new Summary(
                analysis,
                operations,
                all,
                slow,
                examples,
                slowest,
                analysis.tree().requests().filter(wanted).count() - whole.length,
                wanted);
    }

    private static Operation plan(Analysis analysis, Key key, int[] fastestFirst, List<Batch> batches) {
        Operation operation = new Operation(
                key.service(),
                key.operation(),
                IntStream.of(fastestFirst).mapToLong(analysis.spans()::duration).toArray(),
                IntStream.of(fastestFirst)
                        .mapToLong(analysis.arrivals()::queuedBefore)
                        .filter(nanos -> nanos >= 0)
                        .sorted()
                        .toArray(),
                new Tally(),
                new Tally(),
                new Tally());
        int count = fastestFirst.length;
        Bands bands = new Bands(count);
        for (int from = 0; from < count; ) {
            int start = from;
            int to = IntStream.of(bands.typicalFrom(), bands.typicalTo(), bands.slowFrom(), count, from + BATCH)
                    .filter(edge -> edge > start)
                    .min()
                    .orElseThrow();
            batches.add(new Batch(
                    operation, Arrays.copyOfRange(fastestFirst, from, to), bands.isTypical(from), bands.isSlow(from)));
            from = to;
        }
        return operation;
    }

    private static Result walk(MergedGraph graph, Batch batch, LongConsumer done) {
        PathWalker piece = new PathWalker(graph);
        Blames blames = new Blames(graph);
        Map<Long, Blame> names = new HashMap<>();
        Map<Blame, Long> ofRequest = new HashMap<>();
        Result result = new Result(batch, new Tally(), new Examples());
        Tally tally = result.tally();
        for (int request : batch.requests()) {
            boolean lost = graph.spans().has(request, SpanFlag.LOST_EVENTS);
            boolean flagged = graph.spans().isFlagged(request);
            for (piece.walk(request); piece.next(); ) {
                int state = piece.state().ordinal();
                tally.byState[state] += piece.duration();
                tally.blockedByState[state] += piece.isBlockedByRequest() ? piece.duration() : 0;
                blames.add(piece);
                SpanFlag flag = piece.state() == State.UNKNOWN ? SpanFlag.of(piece.whyUnknown()) : null;
                lost |= flag == SpanFlag.LOST_EVENTS;
                flagged |= flag != null;
            }
            blames.drain((key, nanos) -> ofRequest.merge(names.computeIfAbsent(key, blames::name), nanos, Long::sum));
            tally.touchedByLoss += lost ? 1 : 0;
            tally.flagged += flagged ? 1 : 0;
            tally.requests++;
            ofRequest.forEach((blame, nanos) -> {
                tally.blames.merge(blame, nanos, Long::sum);
                result.examples().offer(blame, request, nanos);
            });
            ofRequest.clear();
        }
        done.accept(batch.requests().length);
        return result;
    }
}
