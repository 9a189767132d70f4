package org.spanwake.engine.internal.summary;

import com.carrotsearch.hppc.IntLongHashMap;
import com.carrotsearch.hppc.cursors.IntLongCursor;
import java.io.Serializable;
import java.util.EnumSet;
import java.util.List;
import java.util.Set;
import java.util.function.LongConsumer;
import org.spanwake.engine.internal.column.Cores;
import org.spanwake.engine.internal.column.IntColumn;
import org.spanwake.engine.internal.column.LongColumn;
import org.spanwake.engine.internal.graph.MergedGraph;
import org.spanwake.engine.internal.path.Cause;
import org.spanwake.engine.internal.path.PathTotals;
import org.spanwake.engine.internal.path.PathWalker;
import org.spanwake.engine.internal.recording.Progress;
import org.spanwake.engine.internal.sync.SpanFlag;
import org.spanwake.engine.internal.text.Words;

/**
 * The {@link PathTotals} of every request, so that any set of them can be summed without a walk. Rows are in order of
 * the requests' starts. They are columns, which can leave the heap and be kept in an index.
 */
public final class RequestTable implements Serializable {
    private static final long serialVersionUID = 1L;
    private static final int BATCH = 1 << 12;
    private static final SpanFlag[] FLAGS = SpanFlag.values();

    // A row's words: its time in each cause, these, and then the pairs of the lanes and of the blockers.
    private static final int BEHIND = Cause.ALL.size();
    private static final int TOP_BLOCKER = BEHIND + 1;
    private static final int FLAG_BITS = BEHIND + 2;
    private static final int LANES = BEHIND + 3;
    private static final int PAIRS = BEHIND + 4;

    /** Row {@code i} of a batch is its words from {@code starts[i]} to the next row's start. */
    private record Batch(IntColumn starts, LongColumn words) implements Serializable {}

    private final Batch[] batches;

    public RequestTable(MergedGraph graph, Progress progress) {
        IntColumn roots = graph.tree().requestColumn();
        LongConsumer done = progress.counting("Listing requests", roots.size());
        Batch[] all = new Batch[(roots.size() + BATCH - 1) / BATCH];
        Cores.share(roots.size(), BATCH, () -> new PathWalker(graph), (walker, from, to) -> {
            Batch batch = new Batch(IntColumn.filled(1, 0), new LongColumn());
            for (int row = from; row < to; row++) {
                add(new PathTotals(graph, walker, roots.get(row)), batch);
                done.accept(1);
            }
            all[from / BATCH] = batch;
        });
        batches = all;
    }

    private static void add(PathTotals totals, Batch batch) {
        LongColumn words = batch.words();
        Cause.ALL.forEach(cause -> words.add(totals.in(cause)));
        words.add(totals.behind());
        words.add(totals.topBlocker());
        long flags = 0;
        for (SpanFlag flag : totals.flags()) {
            flags |= 1L << flag.ordinal();
        }
        words.add(flags);
        words.add(totals.byLane().size());
        for (IntLongHashMap amounts : List.of(totals.byLane(), totals.byBlocker())) {
            for (IntLongCursor amount : amounts) {
                words.add(amount.key);
                words.add(amount.value);
            }
        }
        batch.starts().add(words.size());
    }

    private long word(int row, int place) {
        Batch batch = batches[row / BATCH];
        return batch.words().get(batch.starts().get(row % BATCH) + place);
    }

    public long in(int row, Cause cause) {
        return word(row, cause.ordinal());
    }

    public long behind(int row) {
        return word(row, BEHIND);
    }

    public int topBlocker(int row) {
        return (int) word(row, TOP_BLOCKER);
    }

    public String quality(int row) {
        long bits = word(row, FLAG_BITS);
        Set<SpanFlag> flags = EnumSet.noneOf(SpanFlag.class);
        for (SpanFlag flag : FLAGS) {
            if ((bits >>> flag.ordinal() & 1) != 0) {
                flags.add(flag);
            }
        }
        return Words.ids(flags);
    }

    /** Adds a row's time on each lane, and behind each request. */
    public void addTo(int row, IntLongHashMap byLane, IntLongHashMap byBlocker) {
        Batch batch = batches[row / BATCH];
        int first = batch.starts().get(row % BATCH) + PAIRS;
        long firstBlocker = first + 2 * word(row, LANES);
        for (int at = first, end = batch.starts().get(row % BATCH + 1); at < end; at += 2) {
            (at < firstBlocker ? byLane : byBlocker)
                    .addTo((int) batch.words().get(at), batch.words().get(at + 1));
        }
    }
}
