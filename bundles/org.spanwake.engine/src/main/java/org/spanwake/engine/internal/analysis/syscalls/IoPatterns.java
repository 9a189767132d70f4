package org.spanwake.engine.internal.analysis.syscalls;

import static java.util.Objects.requireNonNullElseGet;

import com.carrotsearch.hppc.IntObjectHashMap;
import com.carrotsearch.hppc.cursors.IntLongCursor;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.function.LongConsumer;
import org.jspecify.annotations.Nullable;
import org.spanwake.engine.internal.analysis.summary.Operation;
import org.spanwake.engine.internal.analysis.summary.Summary;
import org.spanwake.engine.internal.graph.Lane;
import org.spanwake.engine.internal.graph.MergedGraph;
import org.spanwake.engine.internal.io.Progress;
import org.spanwake.engine.internal.model.kernel.Host;
import org.spanwake.engine.internal.model.syscalls.CallingThread;
import org.spanwake.engine.internal.model.syscalls.Syscall;
import org.spanwake.engine.internal.path.PathAggregator;
import org.spanwake.engine.internal.store.IntColumn;

/** Collects the patterns of I/O in a recording's system calls, and works out what each cost the requests. */
public final class IoPatterns {
    private static final int KINDS = IoPattern.Kind.values().length;
    private static final PatternIntervals[] NO_INTERVALS = {};

    private final Summary summary;
    private final MergedGraph graph;
    private final Map<IoPattern.Key, IoPattern> byKey = new HashMap<>();
    private final List<IoPattern> all = new ArrayList<>();
    private final List<BackgroundIo> background = new ArrayList<>();

    /** The calls that are part of a pattern, by the index of their lane and then by kind. */
    private final IntObjectHashMap<@Nullable PatternIntervals[]> intervalsByLane = new IntObjectHashMap<>();

    private IoPatterns(Summary summary) {
        this.summary = summary;
        this.graph = summary.analysis().graph();
    }

    /** Reads all calls, and hands each to {@code other} too. Costs are those of the summary's requests, if any. */
    public static List<IoPattern> find(SyscallReader calls, Summary summary, Consumer<Syscall> other, Progress progress)
            throws IOException {
        IoPatterns patterns = new IoPatterns(summary);
        calls.read(call -> true, other.andThen(new PatternDetector(patterns))::accept, progress);
        patterns.computeCosts(progress);
        return patterns.all;
    }

    IoPattern get(IoPattern.Key key) {
        return byKey.computeIfAbsent(key, unused -> {
            all.add(new IoPattern(all.size(), key));
            return all.get(all.size() - 1);
        });
    }

    /** Notes that a thread was in one of a pattern's calls. */
    void addInterval(IoPattern pattern, CallingThread caller, long start, long end) {
        pattern.nanos += end - start;
        if (caller.thread() < 0 || summary.operations().isEmpty()) {
            return;
        }
        int lane = graph.lane(caller.host(), caller.thread()).index();
        if (!intervalsByLane.containsKey(lane)) {
            intervalsByLane.put(lane, new PatternIntervals[KINDS]);
        }
        @Nullable PatternIntervals[] byKind = intervalsByLane.get(lane);
        int kind = pattern.key().kind().ordinal();
        PatternIntervals intervals = requireNonNullElseGet(byKind[kind], PatternIntervals::new);
        byKind[kind] = intervals;
        intervals.add(start, end, pattern);
    }

    /** Walks every request's path, and charges the patterns on it. */
    private void computeCosts(Progress progress) {
        IntColumn operations = IntColumn.filled(graph.spans().size(), -1);
        IntColumn ranks = IntColumn.filled(graph.spans().size(), -1);
        for (int operation = 0; operation < summary.operations().size(); operation++) {
            IntColumn ranked = summary.operations().get(operation).requests();
            for (int rank = 0; rank < ranked.size(); rank++) {
                operations.set(ranked.get(rank), operation);
                ranks.set(ranked.get(rank), rank);
            }
        }
        int[] requests = graph.tree().tops(span -> ranks.get(span) >= 0).toArray();
        LongConsumer done = progress.counting("Weighing I/O", requests.length);
        graph.hosts().forEach(host -> background.add(new BackgroundIo(host, this)));
        PathAggregator<PatternTotals> aggregator = new PathAggregator<>(graph, () -> new PatternTotals(this));
        // In order of time, as the graph is stored.
        for (int request : requests) {
            PatternTotals totals = aggregator.sum(request);
            totals.diskWaits.forEach(wait -> backgroundOf(wait.host()).addWait(wait, totals.byPattern));
            Operation operation = summary.operations().get(operations.get(request));
            for (IntLongCursor cost : totals.byPattern) {
                all.get(cost.key).addCost(operation, ranks.get(request), request, cost.value);
            }
            done.accept(1);
        }
    }

    BackgroundIo backgroundOf(Host host) {
        return background.get(host.index());
    }

    IoPattern get(int index) {
        return all.get(index);
    }

    /** The calls of a lane's thread that are part of a pattern, by kind. */
    @Nullable
    PatternIntervals[] intervalsOf(Lane lane) {
        return intervalsByLane.getOrDefault(lane.index(), NO_INTERVALS);
    }
}
