package org.spanwake.engine.internal.calls;

import static java.util.Objects.requireNonNullElseGet;

import com.carrotsearch.hppc.IntArrayList;
import com.carrotsearch.hppc.IntLongHashMap;
import com.carrotsearch.hppc.IntObjectHashMap;
import com.carrotsearch.hppc.cursors.IntLongCursor;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.function.LongConsumer;
import org.jspecify.annotations.Nullable;
import org.spanwake.engine.internal.column.IntColumn;
import org.spanwake.engine.internal.graph.MergedGraph;
import org.spanwake.engine.internal.graph.State;
import org.spanwake.engine.internal.path.PathWalker;
import org.spanwake.engine.internal.recording.Progress;
import org.spanwake.engine.internal.summary.Summary;

/** The patterns of I/O that were seen, and what each cost the requests. */
public final class IoPatterns {
    private static final int KINDS = IoPattern.Kind.values().length;

    private final Summary summary;
    private final MergedGraph graph;
    private final Map<IoPattern.Key, IoPattern> byKey = new HashMap<>();
    private final List<IoPattern> all = new ArrayList<>();
    private final IntArrayList hops = new IntArrayList();

    /** By lane, and then by kind. */
    private final IntObjectHashMap<@Nullable Marks[]> marks = new IntObjectHashMap<>();

    /** Costs are those of the summary's requests, of which there may be none. */
    public IoPatterns(Summary summary) {
        this.summary = summary;
        this.graph = summary.analysis().graph();
    }

    /** To be handed every call, before {@link #weigh}. */
    public Consumer<Call> detector() {
        return new PatternDetector(this);
    }

    IoPattern get(IoPattern.Key key) {
        return byKey.computeIfAbsent(key, k -> {
            all.add(new IoPattern(all.size(), key));
            return all.get(all.size() - 1);
        });
    }

    /** Notes that a thread was in one of a pattern's calls. */
    void mark(IoPattern pattern, Caller caller, long start, long end) {
        pattern.nanos += end - start;
        if (caller.thread() < 0 || summary.operations().isEmpty()) {
            return;
        }
        int lane = graph.lane(caller.host(), caller.thread()).index();
        if (!marks.containsKey(lane)) {
            marks.put(lane, new Marks[KINDS]);
        }
        @Nullable Marks[] byKind = marks.get(lane);
        int kind = pattern.key().kind().ordinal();
        Marks own = requireNonNullElseGet(byKind[kind], Marks::new);
        byKind[kind] = own;
        own.add(start, end, pattern);
    }

    /** Walks every request's path, and returns all patterns with their costs. */
    public List<IoPattern> weigh(Progress progress) {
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
        PathWalker piece = new PathWalker(graph);
        IntLongHashMap nanos = new IntLongHashMap();
        // In order of time, as the graph is stored.
        for (int request : requests) {
            for (piece.walk(request); piece.next(); ) {
                if (!piece.hasLane()) {
                    continue;
                }
                addCalls(piece, nanos);
                if (piece.state() == State.DISK) {
                    background.get(piece.lane().host().index()).addWait(piece, nanos);
                }
            }
            for (IntLongCursor entry : nanos) {
                all.get(entry.key)
                        .cost()
                        .add(
                                summary.operations().get(operations.get(request)),
                                ranks.get(request),
                                request,
                                entry.value);
            }
            nanos.release();
            done.accept(1);
        }
        return all;
    }

    /**
     * A path is in a call while it is on its thread, or on any that the call waits for. Each kind counts once. A thread
     * that waits for a lock is in no such call, and a long queue has hundreds of them.
     */
    private void addCalls(PathWalker piece, IntLongHashMap nanos) {
        for (int hop = piece.hops(); hop >= 0; hop = piece.otherHopUpTo(hop) - 1) {
            hops.add(hop);
        }
        for (int counted = 0; !hops.isEmpty(); ) {
            @Nullable Marks[] byKind = marks.get(piece.laneAt(hops.removeLast()).index());
            for (int kind = 0; byKind != null && kind < KINDS; kind++) {
                Marks own = byKind[kind];
                if (own != null && (counted & 1 << kind) == 0 && own.addOverlap(piece.start(), piece.end(), nanos)) {
                    counted |= 1 << kind;
                }
            }
        }
    }
}
