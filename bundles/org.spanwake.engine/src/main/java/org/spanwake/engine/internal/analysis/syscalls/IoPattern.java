package org.spanwake.engine.internal.analysis.syscalls;

import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.spanwake.engine.internal.analysis.summary.Operation;
import org.spanwake.engine.internal.analysis.summary.WorstRequests;
import org.spanwake.engine.internal.totals.Amounts;

/** One wasteful use of a file by a process, or one thread group's background I/O, with what it cost the requests. */
public final class IoPattern {
    /** The kinds of waste that are recognised. */
    public enum Kind {
        BACKGROUND_IO,
        REOPEN_TO_SYNC,
        SYNC_PER_WRITE,
        TINY_READS,
        TINY_WRITES,
        FAILING_CALL
    }

    /**
     * Identifies a pattern.
     *
     * @param place the file; for background I/O, the device
     * @param what the call and its error; for background I/O, the thread group; else empty
     */
    public record Key(Kind kind, String host, int pid, String process, String place, String what) {}

    final int index;
    long count;
    long syncs;
    long bytes;
    long nanos;
    long nanosBesideSync;
    boolean uncertain;
    final Map<String, Long> nanosByFile = new TreeMap<>();

    private final Key key;
    private final Map<Operation, PatternCost> costs = new LinkedHashMap<>();
    private final WorstRequests worst = new WorstRequests();

    IoPattern(int index, Key key) {
        this.index = index;
        this.key = key;
    }

    public Key key() {
        return key;
    }

    /** How often it happened; for background I/O, how many of its block requests were ahead of a request's. */
    public long count() {
        return count;
    }

    /** For a sync after each write, how many syncs the file had in all. */
    public long syncs() {
        return syncs;
    }

    public long bytes() {
        return bytes;
    }

    /** The time in its calls, on a critical path or not. */
    public long nanos() {
        return nanos;
    }

    /** For a file that is opened again, the time in opening and closing it. */
    public long nanosBesideSync() {
        return nanosBesideSync;
    }

    /** Whether the file may be another, because events were lost. */
    public boolean isUncertain() {
        return uncertain;
    }

    /** For background I/O, the files that it was for, with the one that cost most first. */
    public List<String> files() {
        return List.copyOf(Amounts.largestFirst(nanosByFile).keySet());
    }

    /** Adds the time that a request's path spent in this pattern. The rank is its place in the operation. */
    void addCost(Operation operation, int rank, int request, long lostNanos) {
        costs.merge(operation, PatternCost.of(operation, rank, lostNanos), PatternCost::plus);
        worst.offer(request, lostNanos);
    }

    /** Its cost to each operation that has any. */
    public Stream<PatternCost> costs() {
        return costs.values().stream();
    }

    /** The roots of the few requests that it cost most. */
    public List<Integer> worstRequests() {
        return worst.requests();
    }
}
