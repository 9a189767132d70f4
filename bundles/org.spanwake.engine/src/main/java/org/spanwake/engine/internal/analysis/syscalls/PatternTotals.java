package org.spanwake.engine.internal.analysis.syscalls;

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
import org.spanwake.engine.internal.path.PathCursor;
import org.spanwake.engine.internal.path.PathSum;
import org.spanwake.engine.internal.totals.Amounts;

/** The time of one request's path in each pattern of I/O. */
final class PatternTotals implements PathSum<PatternTotals> {
    /** A wait for a disk, with the threads through which the path reached it. */
    record DiskWait(Host host, int blockRequest, long start, long end, List<KernelThread> onPath) {}

    /** By the index of a pattern. */
    final IntLongHashMap byPattern = new IntLongHashMap();

    final List<DiskWait> diskWaits = new ArrayList<>();
    private final IoPatterns patterns;
    private long nanos;

    PatternTotals(IoPatterns patterns) {
        this.patterns = patterns;
    }

    @Override
    public void add(PathCursor piece) {
        nanos += piece.duration();
        if (piece.hasLane()) {
            addCalls(piece, piece.hops(), piece.end(), byPattern);
        }
        if (piece.state() == State.DISK) {
            List<KernelThread> onPath = IntStream.rangeClosed(0, piece.hops())
                    .mapToObj(piece::laneAt)
                    .filter(Lane::isThread)
                    .map(Lane::thread)
                    .toList();
            diskWaits.add(new DiskWait(
                    piece.lane().host(), piece.lane().blockRequest(piece.node()), piece.start(), piece.end(), onPath));
        }
    }

    /**
     * A path is in a call while it is on that call's thread, or on any thread that the call waits for. Each kind of
     * pattern counts once, for the outermost call. Returns a bit for each kind that was counted.
     */
    private int addCalls(PathCursor piece, int hop, long until, IntLongHashMap into) {
        // A thread that waits for a lock is in no such call, and a long queue has hundreds of them.
        int outer = piece.otherHopUpTo(hop) - 1;
        int counted = outer < 0 ? 0 : addCalls(piece, outer, until, into);
        @Nullable PatternIntervals[] byKind = patterns.intervalsOf(piece.laneAt(hop));
        for (int kind = 0; kind < byKind.length; kind++) {
            PatternIntervals calls = byKind[kind];
            if (calls != null && (counted & 1 << kind) == 0 && calls.addOverlap(piece.start(), until, into)) {
                counted |= 1 << kind;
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

    /** A thread further out, such as the waiter's parent, stays in one call for the whole wait. */
    @Override
    public void addShared(PatternTotals shared, PathCursor inWait, int hop) {
        IntLongHashMap outerCalls = new IntLongHashMap();
        int counted = addCalls(inWait, hop - 1, inWait.start() + 1, outerCalls);
        IntStream.of(outerCalls.keys().toArray()).forEach(pattern -> byPattern.addTo(pattern, shared.nanos));
        for (IntLongCursor amount : shared.byPattern) {
            if ((counted & 1 << patterns.get(amount.key).key().kind().ordinal()) == 0) {
                byPattern.addTo(amount.key, amount.value);
            }
        }
    }

    /** Whose I/O is in the way of a disk wait depends on the threads that lead to it. */
    @Override
    public boolean canBeShared() {
        return diskWaits.isEmpty();
    }
}
