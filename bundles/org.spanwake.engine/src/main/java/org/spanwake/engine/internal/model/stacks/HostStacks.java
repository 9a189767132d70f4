package org.spanwake.engine.internal.model.stacks;

import java.util.List;
import org.spanwake.engine.internal.model.kernel.KernelProcess;
import org.spanwake.engine.internal.store.Row;

/**
 * The stack of each of a host's threads over time, where it is known, and the pauses of its processes.
 *
 * @param byThread a row for each wait, and for the time that each sample speaks for. A thread's rows do not overlap. A
 *     wait's label is an index of {@code awaited}, and a sample's is negative
 * @param pauses by the index of their process. A label is an index of {@code pauseNames}
 */
public record HostStacks(Intervals byThread, List<Awaited> awaited, Intervals pauses, List<String> pauseNames) {
    public static final HostStacks NONE =
            new HostStacks(new Intervals(null), List.of(), new Intervals(null), List.of());

    public boolean isEmpty() {
        return byThread.size() + pauses.size() == 0;
    }

    /** What the thread waited for in a row of {@link #byThread}. */
    public Awaited awaitedIn(int row) {
        return byThread.label(row) < 0 ? Awaited.NOTHING : awaited.get(byThread.label(row));
    }

    /** The name of the pause that has the most time between two times, or the empty string. */
    public String pause(KernelProcess process, long from, long to) {
        String name = "";
        long most = 0;
        int last = pauses.firstRow(process.index() + 1);
        for (int row = pauses.rowFrom(process.index(), from);
                row != Intervals.NO_ROW && row < last && pauses.start(row) < to;
                row++) {
            long overlap = Math.min(to, pauses.end(row)) - Math.max(from, pauses.start(row));
            if (overlap > most) {
                most = overlap;
                name = pauseNames.get(pauses.label(row));
            }
        }
        return name;
    }

    void save(Row row) {
        byThread.save(row.nested("thread"));
        pauses.save(row.nested("pause"));
        row.putTexts("pause_name", pauseNames);
        row.putRows(
                "awaited", awaited, (what, to) -> to.put("kind", what.kind()).put("class", what.lockClass()));
    }

    static HostStacks load(Row row) {
        return new HostStacks(
                new Intervals(row.nested("thread")),
                row.rows("awaited", from -> new Awaited(from.text("kind"), from.text("class"))),
                new Intervals(row.nested("pause")),
                row.texts("pause_name"));
    }
}
