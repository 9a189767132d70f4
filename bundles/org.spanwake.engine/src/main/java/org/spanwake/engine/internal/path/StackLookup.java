package org.spanwake.engine.internal.path;

import static java.util.Objects.requireNonNull;

import org.jspecify.annotations.Nullable;
import org.spanwake.engine.internal.graph.Lane;
import org.spanwake.engine.internal.model.stacks.Awaited;
import org.spanwake.engine.internal.model.stacks.HostStacks;
import org.spanwake.engine.internal.model.stacks.Intervals;
import org.spanwake.engine.internal.model.stacks.StackTable;
import org.spanwake.engine.internal.model.stacks.Stacks;

/** Finds a thread's stack at a time. It is quick while the thread and the answer stay the same. Not thread-safe. */
public final class StackLookup {
    private final Stacks stacks;
    private HostStacks host = HostStacks.NONE;
    private @Nullable Lane lane;
    private int row = Intervals.NO_ROW;

    /** The time for which the last answer holds. */
    private long from = Long.MIN_VALUE;

    private long until = Long.MAX_VALUE;

    public StackLookup(Stacks stacks) {
        this.stacks = stacks;
    }

    /** Looks at a thread's lane. Null and a span's route have no stack. */
    public void moveTo(@Nullable Lane thread, long time) {
        if (thread == lane && time >= from && time < until) {
            return;
        }
        lane = thread;
        from = time;
        until = Long.MAX_VALUE;
        row = Intervals.NO_ROW;
        if (thread != null && !thread.isRoute()) {
            host = stacks.of(thread.host().index());
            int next = host.byThread().rowFrom(thread.thread().index(), time);
            if (next != Intervals.NO_ROW) {
                row = host.byThread().start(next) <= time ? next : Intervals.NO_ROW;
                until = row == next
                        ? host.byThread().end(next)
                        : host.byThread().start(next);
            }
        }
    }

    /** When the answer changes. */
    public long until() {
        return until;
    }

    public int stack() {
        return row == Intervals.NO_ROW ? StackTable.EMPTY : host.byThread().stack(row);
    }

    Awaited awaited() {
        return row == Intervals.NO_ROW ? Awaited.NOTHING : host.awaitedIn(row);
    }

    /** Whether the stack is a sample's, and so only likely. A wait's is certain. */
    public boolean isSample() {
        return row != Intervals.NO_ROW && host.byThread().label(row) < 0;
    }

    /** Tells the sample or the wait from all others of the recording. Valid only if there is a stack. */
    public long id() {
        return (long) requireNonNull(lane).host().index() << Integer.SIZE | row;
    }
}
