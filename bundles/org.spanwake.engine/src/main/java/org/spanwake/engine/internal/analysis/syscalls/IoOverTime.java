package org.spanwake.engine.internal.analysis.syscalls;

import java.io.IOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.EnumSet;
import java.util.List;
import java.util.LongSummaryStatistics;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.spanwake.engine.internal.model.syscalls.Syscall;
import org.spanwake.engine.internal.model.syscalls.SyscallCategory;
import org.spanwake.engine.internal.text.Words;

/** Totals the I/O on files by thread group and by time, for a chart of the whole recording. */
public final class IoOverTime implements Consumer<Syscall> {
    /** About a hundred times as many as a chart has columns, so that it can zoom. */
    private static final int MOST_BUCKETS = 20_000;

    /** A group with less than the total divided by this gets no series of its own. */
    private static final int SMALL_GROUP_DIVISOR = 100;

    private static final Set<SyscallCategory> CATEGORIES =
            EnumSet.of(SyscallCategory.READ, SyscallCategory.WRITE, SyscallCategory.SYNC);

    /** What is plotted. */
    public enum Amount {
        BYTES,
        BYTES_WRITTEN,
        BYTES_READ,
        NANOS_IN_CALLS,
        CALLS
    }

    /** One thread group, or all the remaining ones, with its amount in each column of the chart. */
    public record Series(String name, boolean isRest, long total, long[] columns) {
        /** The series from one column up to another, which is left out. */
        public Series slice(int from, int to) {
            long[] kept = Arrays.copyOfRange(columns, from, to);
            return new Series(name, isRest, LongStream.of(kept).sum(), kept);
        }
    }

    private final SyscallTotals totals;
    private final boolean severalHosts;
    private final long start;
    private final long bucketLength;
    private final int buckets;

    public IoOverTime(SyscallReader calls) throws IOException {
        LongSummaryStatistics extent = calls.extent();
        start = extent.getMin();
        bucketLength = SyscallTotals.roundBucket(extent.getMax() - start, MOST_BUCKETS);
        buckets = (int) ((extent.getMax() - start) / bucketLength) + 1;
        severalHosts = calls.analysis().graph().hosts().size() > 1;
        totals = new SyscallTotals(
                calls.analysis().spans(), List.of(Dimension.TIME, Dimension.THREAD_GROUP), start, bucketLength);
    }

    /** Takes the reads, writes and syncs of files, but not those of the tracer. */
    @Override
    public void accept(Syscall call) {
        boolean onStorage = call.open != null && call.open.onStorage;
        if (onStorage && !call.caller.isTracer() && CATEGORIES.contains(call.category())) {
            totals.accept(call);
        }
    }

    /** When the first column begins. */
    public long start() {
        return start;
    }

    /** The duration of a column, in a chart with at most so many columns. */
    public long columnLength(int mostColumns) {
        return Math.max(
                bucketLength,
                SyscallTotals.roundBucket(buckets * bucketLength, mostColumns) / bucketLength * bucketLength);
    }

    public int columns(long columnLength) {
        return (int) ((buckets * bucketLength + columnLength - 1) / columnLength);
    }

    /** The largest groups, and then one series of all the others if there are any. */
    public List<Series> series(Amount amount, long columnLength, int mostGroups) {
        Map<String, Long> sums = new TreeMap<>();
        IntStream.range(0, totals.size()).forEach(row -> sums.merge(name(row), amount(row, amount), Long::sum));
        sums.values().removeIf(sum -> sum == 0);
        long all = sums.values().stream().mapToLong(Long::longValue).sum();
        List<String> named = sums.keySet().stream()
                .filter(name -> sums.getOrDefault(name, 0L) >= all / SMALL_GROUP_DIVISOR)
                .sorted(Comparator.comparingLong(name -> -sums.getOrDefault(name, 0L)))
                .limit(mostGroups)
                .toList();
        long[][] columns = new long[Math.min(sums.size(), named.size() + 1)][columns(columnLength)];
        for (int row = 0; row < totals.size(); row++) {
            long column = ((Long) totals.value(row, Dimension.Column.BUCKET_START_NS) - start) / columnLength;
            int rank = named.indexOf(name(row));
            if (amount(row, amount) > 0) {
                long[] values = columns[rank < 0 ? named.size() : rank];
                values[(int) Math.max(0, Math.min(values.length - 1, column))] += amount(row, amount);
            }
        }
        List<Series> series = new ArrayList<>();
        for (int i = 0; i < columns.length; i++) {
            boolean isRest = i == named.size();
            String name = isRest ? Words.count(sums.size() - named.size(), "other") : named.get(i);
            series.add(new Series(name, isRest, LongStream.of(columns[i]).sum(), columns[i]));
        }
        return series;
    }

    private String name(int row) {
        Object group = totals.value(row, Dimension.Column.THREAD_GROUP);
        Object process = totals.value(row, Dimension.Column.PROCESS);
        return group
                + (group.equals(process) ? "" : " in " + process)
                + (severalHosts ? " on " + totals.value(row, Dimension.Column.HOST) : "");
    }

    private long amount(int row, Amount amount) {
        return switch (amount) {
            case BYTES -> amount(row, Amount.BYTES_READ) + amount(row, Amount.BYTES_WRITTEN);
            case BYTES_WRITTEN -> totals.sum(row, SyscallTotals.Measure.WRITTEN_BYTES);
            case BYTES_READ -> totals.sum(row, SyscallTotals.Measure.READ_BYTES);
            case NANOS_IN_CALLS -> totals.sum(row, SyscallTotals.Measure.TOTAL_NS);
            case CALLS -> totals.sum(row, SyscallTotals.Measure.CALLS);
        };
    }
}
