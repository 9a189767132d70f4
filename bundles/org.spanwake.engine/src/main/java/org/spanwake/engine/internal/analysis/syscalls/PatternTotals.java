package org.spanwake.engine.internal.analysis.syscalls;

import com.carrotsearch.hppc.IntArrayList;
import com.carrotsearch.hppc.IntLongHashMap;
import com.carrotsearch.hppc.cursors.IntLongCursor;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;
import org.spanwake.engine.internal.graph.Lane;
import org.spanwake.engine.internal.graph.State;
import org.spanwake.engine.internal.model.kernel.Host;
import org.spanwake.engine.internal.model.kernel.KernelThread;
import org.spanwake.engine.internal.path.HopFinder;
import org.spanwake.engine.internal.path.PathCursor;
import org.spanwake.engine.internal.path.PathSum;
import org.spanwake.engine.internal.totals.Amounts;

/** Totals the time that one request's path spends in each pattern of I/O. */
final class PatternTotals implements PathSum<PatternTotals> {
    /** A wait for a disk, with the threads through which the path reached it. */
    record DiskWait(Host host, int blockRequest, long start, long end, List<KernelThread> onPath) {}

    /** The time in each pattern, by its index. */
    final IntLongHashMap byPattern = new IntLongHashMap();

    final List<DiskWait> diskWaits = new ArrayList<>();
    private final IoPatterns patterns;
    private final HopFinder withCalls;
    private long nanos;

    PatternTotals(IoPatterns patterns) {
        this.patterns = patterns;
        this.withCalls = new HopFinder(lane -> patterns.intervalsOf(lane).length > 0);
    }

    @Override
    public void add(PathCursor cursor) {
        nanos += cursor.duration();
        if (cursor.hasLane()) {
            addCalls(cursor, cursor.hops(), cursor.end(), byPattern);
        }
        if (cursor.state() == State.DISK
                && patterns.backgroundOf(cursor.lane().host())
                        .mayHold(cursor.lane().blockRequest(cursor.node()), cursor.start())) {
            List<KernelThread> onPath = IntStream.rangeClosed(0, cursor.hops())
                    .mapToObj(cursor::laneAt)
                    .filter(Lane::isThread)
                    .map(Lane::thread)
                    .toList();
            int blockRequest = cursor.lane().blockRequest(cursor.node());
            diskWaits.add(new DiskWait(cursor.lane().host(), blockRequest, cursor.start(), cursor.end(), onPath));
        }
    }

    /**
     * Adds the piece's time in the patterns' calls, up to a hop. A path is in a call while it is on that call's thread,
     * or on any thread that the call waits for. Each kind of pattern counts once, for the outermost call. Returns a bit
     * for each kind that was counted.
     */
    private int addCalls(PathCursor cursor, int hop, long until, IntLongHashMap into) {
        int counted = 0;
        for (IntArrayList hops = withCalls.upTo(cursor, hop); !hops.isEmpty(); ) {
            @Nullable PatternIntervals[] byKind = patterns.intervalsOf(cursor.laneAt(hops.removeLast()));
            for (int kind = 0; kind < byKind.length; kind++) {
                PatternIntervals calls = byKind[kind];
                if (calls != null && (counted & 1 << kind) == 0 && calls.addOverlap(cursor.start(), until, into)) {
                    counted |= 1 << kind;
                }
            }
        }
        return counted;
    }

    @Override
    public void addAll(PatternTotals other) {
        Amounts.addAll(other.byPattern, byPattern);
        diskWaits.addAll(other.diskWaits);
        nanos += other.nanos;
    }

    /** Adds a shared sum. A thread further out, such as the waiter's parent, is in one call for the whole wait. */
    @Override
    public void addShared(PatternTotals shared, PathCursor cursor, int hop) {
        IntLongHashMap outerCalls = new IntLongHashMap();
        int counted = addCalls(cursor, hop - 1, cursor.start() + 1, outerCalls);
        IntStream.of(outerCalls.keys().toArray()).forEach(pattern -> byPattern.addTo(pattern, shared.nanos));
        for (IntLongCursor amount : shared.byPattern) {
            if ((counted & 1 << patterns.get(amount.key).key().kind().ordinal()) == 0) {
                byPattern.addTo(amount.key, amount.value);
            }
        }
    }

    /**
     * A disk wait beside background I/O cannot be shared: whose I/O counts as in its way depends on the threads that
     * lead to it.
     */
    @Override
    public boolean canBeShared() {
        return diskWaits.isEmpty();
    }
}
