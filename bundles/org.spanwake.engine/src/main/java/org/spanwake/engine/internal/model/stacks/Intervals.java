package org.spanwake.engine.internal.model.stacks;

import java.util.Arrays;
import org.jspecify.annotations.Nullable;
import org.spanwake.engine.internal.store.IntColumn;
import org.spanwake.engine.internal.store.LongColumn;
import org.spanwake.engine.internal.store.NamedColumns;
import org.spanwake.engine.internal.store.Row;
import org.spanwake.engine.internal.store.Sorted;

/**
 * Intervals of time that each have a stack and a label, in groups: one for each thread or process. The rows of a group
 * are consecutive and in order of their starts.
 */
public final class Intervals extends NamedColumns {
    public static final int NO_ROW = -1;

    /** Each group's first row. Groups after the last that has a row are left out. */
    private final IntColumn firstRows = ints("first_row");

    private final LongColumn starts = longs("start");
    private final LongColumn ends = longs("end");
    private final IntColumn stacks = ints("stack");
    private final IntColumn labels = ints("label");

    /** Takes intervals in any order. */
    public static final class Unsorted {
        private final IntColumn groups = new IntColumn();
        private final Intervals rows = new Intervals(null);
        private int groupCount;

        /** Receives an interval. */
        @FunctionalInterface
        public interface Visitor {
            void accept(int group, long start, long end, int stack, int label);
        }

        public void add(int group, long start, long end, int stack, int label) {
            groups.add(group);
            rows.add(0, start, end, stack, label);
            groupCount = Math.max(groupCount, group + 1);
        }

        public void forEach(Visitor visitor) {
            for (int row = 0; row < groups.size(); row++) {
                visitor.accept(groups.get(row), rows.start(row), rows.end(row), rows.stack(row), rows.label(row));
            }
        }

        /** Groups and sorts them. Only one group at a time is on the heap. */
        public Intervals sorted() {
            int[] next = new int[groupCount + 1];
            groups.stream().forEach(group -> next[group + 1]++);
            for (int group = 0; group < groupCount; group++) {
                next[group + 1] += next[group];
            }
            IntColumn byGroup = IntColumn.filled(groups.size(), 0);
            for (int row = 0; row < groups.size(); row++) {
                byGroup.set(next[groups.get(row)]++, row);
            }
            Intervals sorted = new Intervals(null);
            for (int group = 0; group < groupCount; group++) {
                int first = sorted.size();
                int[] members = new int[next[group] - first];
                Arrays.setAll(members, i -> byGroup.get(first + i));
                for (int row : Sorted.by(members, rows::start)) {
                    sorted.add(group, rows.start(row), rows.end(row), rows.stack(row), rows.label(row));
                }
            }
            return sorted;
        }
    }

    public Intervals(@Nullable Row stored) {
        super(stored);
    }

    /** Adds a row, which must follow all others by its group and then by its start. */
    public void add(int group, long start, long end, int stack, int label) {
        while (firstRows.size() <= group) {
            firstRows.add(size());
        }
        starts.add(start);
        ends.add(end);
        stacks.add(stack);
        labels.add(label);
    }

    public int size() {
        return starts.size();
    }

    public int groupCount() {
        return firstRows.size();
    }

    /** A group's first row. Its rows end before the first row of the next group. */
    public int firstRow(int group) {
        return group < firstRows.size() ? firstRows.get(group) : size();
    }

    /** The first row of a group that ends after a time, or {@link #NO_ROW}. The group's rows must not overlap. */
    public int rowFrom(int group, long time) {
        int first = firstRow(group);
        int count = firstRow(group + 1) - first;
        int before = Sorted.floor(count, i -> ends.get(first + i), time) + 1;
        return before < count ? first + before : NO_ROW;
    }

    public long start(int row) {
        return starts.get(row);
    }

    public long end(int row) {
        return ends.get(row);
    }

    public int stack(int row) {
        return stacks.get(row);
    }

    public int label(int row) {
        return labels.get(row);
    }
}
