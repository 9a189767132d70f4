package org.spanwake.engine.internal.store;

/** A set of time intervals, which merges those that overlap. They must be added in the order of their starts. */
public final class IntervalSet extends NamedColumns {
    private final LongColumn starts = longs("start");
    private final LongColumn ends = longs("end");

    public IntervalSet() {
        super(null);
    }

    public IntervalSet(Row stored) {
        super(stored);
    }

    public void add(long from, long to) {
        int last = ends.size() - 1;
        if (last >= 0 && from <= ends.get(last)) {
            ends.set(last, Math.max(to, ends.get(last)));
        } else {
            starts.add(from);
            ends.add(to);
        }
    }

    public boolean isEmpty() {
        return starts.isEmpty();
    }

    public boolean overlaps(long from, long to) {
        return lastEndBefore(to) > from;
    }

    /** The end of the last interval that starts before a time, or {@link Long#MIN_VALUE}. */
    public long lastEndBefore(long time) {
        int index = starts.isEmpty() ? -1 : Sorted.floor(starts, time - 1);
        return index < 0 ? Long.MIN_VALUE : ends.get(index);
    }

    /** The first start after a time, or {@link Long#MAX_VALUE}. */
    public long nextStartAfter(long time) {
        int index = Sorted.floor(starts, time) + 1;
        return index < starts.size() ? starts.get(index) : Long.MAX_VALUE;
    }
}
