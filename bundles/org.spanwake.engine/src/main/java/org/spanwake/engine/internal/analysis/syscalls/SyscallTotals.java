package org.spanwake.engine.internal.analysis.syscalls;

import com.carrotsearch.hppc.IntArrayList;
import com.carrotsearch.hppc.LongArrayList;
import com.carrotsearch.hppc.LongIntHashMap;
import java.util.Collection;
import java.util.List;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.spanwake.engine.internal.model.spans.Spans;
import org.spanwake.engine.internal.model.syscalls.CallingThread;
import org.spanwake.engine.internal.model.syscalls.Syscall;
import org.spanwake.engine.internal.model.syscalls.SyscallCategory;
import org.spanwake.engine.internal.store.Interner;
import org.spanwake.engine.internal.store.Sorted;
import org.spanwake.engine.internal.text.Words;

/** Totals system calls by some dimensions. It keeps a few numbers for each row, and nothing for a call. */
public final class SyscallTotals implements Consumer<Syscall> {
    /** What is totalled for each row. */
    public enum Measure {
        CALLS,
        ERRORS,
        CUT,
        TOTAL_NS,
        MAX_NS,
        READ_BYTES,
        WRITTEN_BYTES
    }

    private static final int MEASURES = Measure.values().length;
    private static final List<String> CATEGORIES =
            Stream.of(SyscallCategory.values()).map(Words::id).toList();

    private final Spans spans;
    private final List<Dimension.Column> columns;
    private final long origin;
    private final long bucket;
    private final Interner<Object> values = new Interner<>();

    /** Finds a row: a trie that maps a node and a column's value to the next node, or at the last column to a row. */
    private final LongIntHashMap trie = new LongIntHashMap();

    private final IntArrayList keys = new IntArrayList();
    private final LongArrayList sums = new LongArrayList();
    private final int[] key;

    /** Time is cut into buckets of length {@code bucket} from {@code origin}. A call counts where it starts. */
    public SyscallTotals(Spans spans, Collection<Dimension> dimensions, long origin, long bucket) {
        this.spans = spans;
        this.origin = origin;
        this.bucket = bucket;
        columns = dimensions.stream()
                .flatMap(dimension -> dimension.columns.stream())
                .distinct()
                .sorted()
                .toList();
        key = new int[columns.size()];
    }

    /** The least of 1, 2 and 5 times a power of ten that cuts a length into at most so many buckets. */
    public static long roundBucket(long length, int most) {
        long least = Math.max(1, (length + most - 1) / most);
        long power = 1;
        while (power * 5 < least) {
            power *= 10;
        }
        return power >= least ? power : 2 * power >= least ? 2 * power : 5 * power;
    }

    @Override
    public void accept(Syscall call) {
        int at = row(call) * MEASURES;
        long[] all = sums.buffer;
        all[at + Measure.CALLS.ordinal()]++;
        all[at + Measure.ERRORS.ordinal()] += call.failed() ? 1 : 0;
        all[at + Measure.CUT.ordinal()] += call.isCut() ? 1 : 0;
        all[at + Measure.TOTAL_NS.ordinal()] += call.duration();
        all[at + Measure.MAX_NS.ordinal()] = Math.max(all[at + Measure.MAX_NS.ordinal()], call.duration());
        all[at + Measure.READ_BYTES.ordinal()] += call.bytesRead();
        all[at + Measure.WRITTEN_BYTES.ordinal()] += call.bytesWritten();
    }

    private int row(Syscall call) {
        int node = 0;
        for (int i = 0; i < key.length; i++) {
            key[i] = values.id(value(columns.get(i), call));
            long edge = (long) node << 32 | key[i];
            node = trie.getOrDefault(edge, -1);
            if (node < 0) {
                node = i + 1 < key.length ? trie.size() + 1 : addRow();
                trie.put(edge, node);
            }
        }
        return node;
    }

    private int addRow() {
        keys.add(key);
        sums.add(new long[MEASURES]);
        return size() - 1;
    }

    private Object value(Dimension.Column column, Syscall call) {
        CallingThread caller = call.caller;
        return switch (column) {
            case BUCKET_START_NS -> origin + Math.floorDiv(call.start - origin, bucket) * bucket;
            case HOST -> caller.host().name();
            case PID -> caller.pid() < 0 ? "" : caller.pid();
            case PROCESS -> caller.process();
            case THREAD_GROUP -> caller.group();
            case TID -> caller.tid();
            case THREAD -> caller.name();
            case SERVICE -> call.span == Spans.NONE ? "" : spans.service(call.span);
            case OPERATION -> call.span == Spans.NONE ? "" : spans.operation(call.span);
            case CATEGORY -> CATEGORIES.get(call.category().ordinal());
            case CALL -> call.name();
            case ERRNO -> call.errno();
            case FILE -> call.file;
        };
    }

    public List<Dimension.Column> columns() {
        return columns;
    }

    public long origin() {
        return origin;
    }

    public int size() {
        return sums.size() / MEASURES;
    }

    /** The rows in the order of output: by their bucket if they have one, and then with the most time first. */
    public int[] rows() {
        int[] rows = Sorted.by(IntStream.range(0, size()).toArray(), row -> -sum(row, Measure.TOTAL_NS));
        Dimension.Column time = Dimension.Column.BUCKET_START_NS;
        return columns.contains(time) ? Sorted.by(rows, row -> (Long) value(row, time)) : rows;
    }

    /** A row's value in a column: a number, or a string that is empty for none. */
    public Object value(int row, Dimension.Column column) {
        return values.get(keys.get(row * key.length + columns.indexOf(column)));
    }

    public long sum(int row, Measure measure) {
        return sums.get(row * MEASURES + measure.ordinal());
    }
}
