package org.spanwake.engine.internal.totals;

import static java.util.Objects.requireNonNull;

import com.carrotsearch.hppc.IntLongHashMap;
import com.carrotsearch.hppc.LongIntHashMap;
import com.carrotsearch.hppc.LongLongHashMap;
import com.carrotsearch.hppc.cursors.IntLongCursor;
import com.carrotsearch.hppc.cursors.LongIntCursor;
import java.util.Arrays;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.LongConsumer;
import java.util.stream.LongStream;
import org.spanwake.engine.internal.graph.MergedGraph;
import org.spanwake.engine.internal.io.Progress;
import org.spanwake.engine.internal.model.spans.SpanFlag;
import org.spanwake.engine.internal.model.spans.Spans;
import org.spanwake.engine.internal.path.Cause;
import org.spanwake.engine.internal.store.IntColumn;
import org.spanwake.engine.internal.store.LongColumn;
import org.spanwake.engine.internal.store.Parallel;
import org.spanwake.engine.internal.store.Row;

/**
 * Stores the {@link RequestTotals} of every request, so that any set of requests can be added up without walking their
 * paths. The rows are in the order of the requests' starts.
 */
public final class RequestTable {
    private static final int BATCH = 1 << 12;

    // A row is a run of longs: its time for each cause, the four values below, and from PAIRS on a key and a time for
    // each span and then for each blocker. A negative key is the complement of a place in the batch's shared words.
    private static final int BEHIND = Cause.ALL.size();
    private static final int TOP_BLOCKER = BEHIND + 1;
    private static final int FLAGS = BEHIND + 2;
    private static final int SPAN_COUNT = BEHIND + 3;
    private static final int PAIRS = BEHIND + 4;

    /**
     * Consecutive rows that one thread made. Row {@code i} has the words from {@code starts[i]} to the next start.
     *
     * @param shared the blockers of each stretch that rows have in common: how many, and then a key and a time for each
     */
    private record Batch(IntColumn starts, LongColumn words, LongColumn shared) {}

    /**
     * The totals of some rows.
     *
     * @param bySpanName the time of spans outside the children that they waited for, by {@link Spans#namesId}
     * @param byBlocker the time behind each other request, by that request's root
     */
    public record Sum(int count, long[] byCause, LongLongHashMap bySpanName, LongLongHashMap byBlocker) {
        public long in(Cause cause) {
            return byCause[cause.ordinal()];
        }

        public long meanPerRequest(long total) {
            return count == 0 ? 0 : total / count;
        }
    }

    private final Batch[] batches;

    public RequestTable(MergedGraph graph, Progress progress) {
        IntColumn roots = graph.tree().requestColumn();
        LongConsumer done = progress.counting("Listing requests", roots.size());
        batches = new Batch[(roots.size() + BATCH - 1) / BATCH];
        Parallel.share(roots.size(), BATCH, () -> RequestTotals.aggregator(graph), (aggregator, from, to) -> {
            Batch batch = new Batch(IntColumn.filled(1, 0), new LongColumn(), new LongColumn());
            Map<KeyedTimes, Integer> places = new IdentityHashMap<>();
            for (int row = from; row < to; row++) {
                RequestTotals totals = aggregator.sum(roots.get(row));
                add(totals, totals.flags(graph.spans(), roots.get(row)), graph.spans(), batch, places);
                done.accept(1);
            }
            batches[from / BATCH] = batch;
        });
    }

    public RequestTable(Row stored) {
        batches = stored.rows("batch", row -> new Batch(row.ints("start"), row.longs("word"), row.longs("shared")))
                .toArray(Batch[]::new);
    }

    public void save(Row row) {
        row.putRows(
                "batch",
                List.of(batches),
                (batch, to) -> to.put("start", batch.starts())
                        .put("word", batch.words())
                        .put("shared", batch.shared()));
    }

    private static void add(
            RequestTotals totals, int flags, Spans spans, Batch batch, Map<KeyedTimes, Integer> places) {
        LongColumn words = batch.words();
        LongStream.of(totals.byCause).forEach(words::add);
        words.add(totals.byBlocker.total());
        int topBlocker = words.size();
        words.add(Spans.NONE);
        words.add(flags);
        words.add(totals.bySpan.size());
        for (IntLongCursor amount : totals.bySpan) {
            words.add(spans.namesId(amount.key));
            words.add(amount.value);
        }
        addPairs(totals.byBlocker.own(), words);
        for (KeyedTimes part : totals.byBlocker.parts()) {
            if (places.putIfAbsent(part, batch.shared().size()) == null) {
                batch.shared().add(part.all().size());
                addPairs(part.all(), batch.shared());
            }
            words.add(~requireNonNull(places.get(part)));
            words.add(0);
        }
        // This comes last, as it may merge the parts.
        words.set(topBlocker, totals.byBlocker.largest());
        batch.starts().add(words.size());
    }

    private static void addPairs(IntLongHashMap amounts, LongColumn words) {
        for (IntLongCursor amount : amounts) {
            words.add(amount.key);
            words.add(amount.value);
        }
    }

    private long word(int row, int offset) {
        Batch batch = batches[row / BATCH];
        return batch.words().get(batch.starts().get(row % BATCH) + offset);
    }

    public long in(int row, Cause cause) {
        return word(row, cause.ordinal());
    }

    /** The cause that has most of a request's time. It is unknown for a request that took no time. */
    public Cause mainCause(int row) {
        Cause main = Cause.UNKNOWN;
        long most = 0;
        for (Cause cause : Cause.ALL) {
            long nanos = in(row, cause);
            if (nanos > most) {
                main = cause;
                most = nanos;
            }
        }
        return main;
    }

    public long behind(int row) {
        return word(row, BEHIND);
    }

    public int topBlocker(int row) {
        return (int) word(row, TOP_BLOCKER);
    }

    public String quality(int row) {
        return SpanFlag.describe((int) word(row, FLAGS));
    }

    public Sum sum(int[] rows) {
        Sum sum = new Sum(rows.length, new long[Cause.ALL.size()], new LongLongHashMap(), new LongLongHashMap());
        LongIntHashMap uses = new LongIntHashMap();
        for (int row : rows) {
            Arrays.setAll(sum.byCause, cause -> sum.byCause[cause] + word(row, cause));
            Batch batch = batches[row / BATCH];
            int first = batch.starts().get(row % BATCH) + PAIRS;
            long firstBlocker = first + 2 * word(row, SPAN_COUNT);
            for (int at = first, end = batch.starts().get(row % BATCH + 1); at < end; at += 2) {
                long key = batch.words().get(at);
                if (key < 0) {
                    uses.addTo((long) (row / BATCH) << Integer.SIZE | ~key, 1);
                } else {
                    (at < firstBlocker ? sum.bySpanName : sum.byBlocker)
                            .addTo(key, batch.words().get(at + 1));
                }
            }
        }
        for (LongIntCursor use : uses) {
            LongColumn shared = batches[(int) (use.key >>> Integer.SIZE)].shared();
            int first = (int) use.key + 1;
            for (int at = first; at < first + 2 * shared.get(first - 1); at += 2) {
                sum.byBlocker.addTo(shared.get(at), use.value * shared.get(at + 1));
            }
        }
        return sum;
    }
}
