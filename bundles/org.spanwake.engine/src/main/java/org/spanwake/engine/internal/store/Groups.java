package org.spanwake.engine.internal.store;

import java.util.Arrays;
import java.util.function.IntToLongFunction;
import java.util.function.IntUnaryOperator;

/** Sorts items by a small number, such as their request's, so that those with one number are found without a search. */
public final class Groups {
    private final int[] items;
    /** Where each group starts among the items, and then where the last ends. */
    private final int[] starts;

    /**
     * Groups the items from 0 to below {@code count}. Within a group they are sorted by {@code key}, stably.
     *
     * @param groupOf is below {@code groupCount}, or negative for an item that is to be left out
     */
    public Groups(int count, int groupCount, IntUnaryOperator groupOf, IntToLongFunction key) {
        int[] groups = new int[count];
        Arrays.setAll(groups, groupOf);
        starts = new int[count == 0 ? 0 : groupCount + 1];
        items = new int[countGroups(groups)];
        long[] keys = new long[items.length];
        // Each start is now its group's end, and moves back as the group is filled from behind.
        for (int item = count - 1; item >= 0; item--) {
            if (groups[item] >= 0) {
                int place = --starts[groups[item]];
                items[place] = item;
                keys[place] = key.applyAsLong(item);
            }
        }
        for (int group = 0; group + 1 < starts.length; group++) {
            Sorted.range(items, keys, starts[group], starts[group + 1]);
        }
    }

    private int countGroups(int[] groups) {
        for (int group : groups) {
            if (group >= 0) {
                starts[group]++;
            }
        }
        int total = 0;
        for (int group = 0; group < starts.length; group++) {
            total += starts[group];
            starts[group] = total;
        }
        return total;
    }

    /** The place of a group's first item. */
    public int start(int group) {
        return starts.length == 0 ? 0 : starts[group];
    }

    /** The place after a group's last item. */
    public int end(int group) {
        return start(group + 1);
    }

    public int item(int place) {
        return items[place];
    }

    /** The place of a group's last item whose key is at most {@code most}, or the place before the group. */
    public int floor(int group, IntToLongFunction key, long most) {
        int start = start(group);
        return start + Sorted.floor(end(group) - start, i -> key.applyAsLong(items[start + i]), most);
    }
}
