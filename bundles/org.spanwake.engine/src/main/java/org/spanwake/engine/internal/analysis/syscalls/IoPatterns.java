package org.spanwake.engine.internal.analysis.syscalls;

import static java.util.Objects.requireNonNullElseGet;

import com.carrotsearch.hppc.IntObjectHashMap;
import com.carrotsearch.hppc.cursors.IntLongCursor;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.function.LongConsumer;
import org.jspecify.annotations.Nullable;
import org.spanwake.engine.internal.analysis.summary.Summary;
import org.spanwake.engine.internal.graph.Lane;
import org.spanwake.engine.internal.graph.MergedGraph;
import org.spanwake.engine.internal.io.Progress;
import org.spanwake.engine.internal.model.syscalls.CallingThread;
import org.spanwake.engine.internal.model.syscalls.Syscall;
import org.spanwake.engine.internal.path.PathAggregator;
import org.spanwake.engine.internal.store.IntColumn;

/** The patterns of I/O that were seen, and what each cost the requests. */
public final class IoPatterns {
    private static final int KINDS = IoPattern.Kind.values().length;

    private static final PatternIntervals[] NO_INTERVALS = {};

    private final Summary summary;
    private final MergedGraph graph;
    private final Map<IoPattern.Key, IoPattern> byKey = new HashMap<>();
    private final List<IoPattern> all = new ArrayList<>();

    /** By lane, and then by kind. */
    private final IntObjectHashMap<@Nullable PatternIntervals[]> marks = new IntObjectHashMap<>();

    /** Costs are those of the summary's requests, of which there may be none. */
    public IoPatterns(Summary summary) {
        this.summary = summary;
        this.graph = summary.analysis().graph();
    }

    /** To be handed every call, before {@link #computeCosts}. */
    public Consumer<Syscall> detector() {
        return new PatternDetector(this);
    }

    IoPattern get(IoPattern.Key key) {
        return byKey.computeIfAbsent(key, k -> {
            all.add(new IoPattern(all.size(), key));
            return all.get(all.size() - 1);
        });
    }

    /** Notes that a thread was in one of a pattern's calls. */
    void mark(IoPattern pattern, CallingThread caller, long start, long end) {
        pattern.nanos += end - start;
        if (caller.thread() < 0 || summary.operations().isEmpty()) {
            return;
        }
        int lane = graph.lane(caller.host(), caller.thread()).index();
        if (!marks.containsKey(lane)) {
            marks.put(lane, new PatternIntervals[KINDS]);
        }
        @Nullable PatternIntervals[] byKind = marks.get(lane);
        int kind = pattern.key().kind().ordinal();
        PatternIntervals own = requireNonNullElseGet(byKind[kind], PatternIntervals::new);
        byKind[kind] = own;
        own.add(start, end, pattern);
    }

    /** Walks every request's path, and returns all patterns with their costs. */
    public List<IoPattern> computeCosts(Progress progress) {
        IntColumn operations = IntColumn.filled(graph.spans().size(), -1);
        IntColumn ranks = IntColumn.filled(graph.spans().size(), -1);
        for (int operation = 0; operation < summary.operations().size(); operation++) {
            IntColumn ranked = summary.operations().get(operation).requests();
            for (int rank = 0; rank < ranked.size(); rank++) {
                operations.set(ranked.get(rank), operation);
                ranks.set(ranked.get(rank), rank);
            }
        }
        int[] requests = graph.tree()
                .requests()
                .filter(request -> ranks.get(request) >= 0)
                .toArray();
        LongConsumer done = progress.counting("Weighing I/O", requests.length);
        List<BackgroundIo> background =
                graph.hosts().stream().map(host -> new BackgroundIo(host, this)).toList();
        PathAggregator<PatternTotals> paths = new PathAggregator<>(graph, () -> new PatternTotals(this));
        // In order of time, as the graph is stored.
        for (int request : requests) {
            PatternTotals totals = paths.sum(request);
            totals.diskWaits.forEach(wait -> background.get(wait.host().index()).addWait(wait, totals.byPattern));
            for (IntLongCursor entry : totals.byPattern) {
                all.get(entry.key)
                        .cost()
                        .add(
                                summary.operations().get(operations.get(request)),
                                ranks.get(request),
                                request,
                                entry.value);
            }

            done.accept(1);
        }
        return all;
    }

    IoPattern get(int index) {
        return all.get(index);
    }

    /** By the kind of pattern, the calls of a lane's thread that are part of one. */
    @Nullable
    PatternIntervals[] intervalsOf(Lane lane) {
        return marks.getOrDefault(lane.index(), NO_INTERVALS);
    }
}
