package org.spanwake.engine.internal.totals;

import com.carrotsearch.hppc.IntLongHashMap;
import com.carrotsearch.hppc.LongHashSet;
import java.util.stream.LongStream;
import org.spanwake.engine.internal.graph.MergedGraph;
import org.spanwake.engine.internal.model.stacks.StackTable;
import org.spanwake.engine.internal.model.stacks.Stacks;
import org.spanwake.engine.internal.path.Delay;
import org.spanwake.engine.internal.path.PathAggregator;
import org.spanwake.engine.internal.path.PathCursor;
import org.spanwake.engine.internal.path.PathSum;
import org.spanwake.engine.internal.path.StackLookup;
import org.spanwake.engine.internal.store.Sorted;

/** Totals the time in which requests computed, by the stack that speaks for it. */
public final class RunningStacks implements PathSum<RunningStacks> {
    /** The time by stack. {@link StackTable#EMPTY} has the time that no stack speaks for. */
    public final IntLongHashMap byStack = new IntLongHashMap();

    /** How many samples and waits each stack's time rests on. */
    public final IntLongHashMap witnesses = new IntLongHashMap();

    private final StackLookup lookup;
    private final LongHashSet seen = new LongHashSet();
    private long samples;

    private RunningStacks(StackLookup lookup) {
        this.lookup = lookup;
    }

    public static RunningStacks of(MergedGraph graph, Stacks stacks, int[] requests) {
        StackLookup lookup = new StackLookup(stacks);
        PathAggregator<RunningStacks> aggregator = new PathAggregator<>(graph, () -> new RunningStacks(lookup));
        RunningStacks all = new RunningStacks(lookup);
        for (int request : Sorted.by(requests, graph.spans()::start)) {
            all.addAll(aggregator.sum(request));
        }
        return all;
    }

    @Override
    public void add(PathCursor cursor) {
        if (cursor.delay() != Delay.CPU) {
            return;
        }
        for (long time = cursor.start(); time < cursor.end(); time = lookup.until()) {
            lookup.moveTo(cursor.lane(), time);
            byStack.addTo(lookup.stack(), Math.min(cursor.end(), lookup.until()) - time);
            if (lookup.stack() != StackTable.EMPTY && seen.add(lookup.id())) {
                witnesses.addTo(lookup.stack(), 1);
                samples += lookup.isSample() ? 1 : 0;
            }
        }
    }

    @Override
    public void addAll(RunningStacks other) {
        Amounts.addAll(other.byStack, byStack);
        Amounts.addAll(other.witnesses, witnesses);
        samples += other.samples;
    }

    @Override
    public void addShared(RunningStacks shared, PathCursor cursor, int hop) {
        addAll(shared);
    }

    public long samples() {
        return samples;
    }

    public long nanos() {
        return LongStream.of(byStack.values().toArray()).sum();
    }

    /** The time that no stack speaks for. */
    public long unknown() {
        return byStack.get(StackTable.EMPTY);
    }
}
