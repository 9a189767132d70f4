package org.spanwake.engine.internal.analysis.syscalls;

import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** A wasteful way in which one process uses one file, or a thread group's I/O that is in the requests' way. */
public final class IoPattern {
    /** What is done. */
    public enum Kind {
        BACKGROUND_IO,
        REOPEN_TO_SYNC,
        SYNC_PER_WRITE,
        TINY_READS,
        TINY_WRITES,
        FAILING_CALL
    }

    /**
     * Tells one pattern from another.
     *
     * @param place the file; for background I/O, the device
     * @param what the call and its error; for background I/O, the thread group; else empty
     */
    public record Key(Kind kind, String host, int pid, String process, String place, String what) {}

    final int index;
    long count;
    long chances;
    long bytes;
    long nanos;
    long nanosBesideSync;
    boolean uncertain;
    final Map<String, Long> files = new HashMap<>();

    private final Key key;
    private final PatternCost cost = new PatternCost();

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
    public long chances() {
        return chances;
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
        return files.entrySet().stream()
                .sorted(Map.Entry.<String, Long>comparingByValue().reversed().thenComparing(Map.Entry.comparingByKey()))
                .map(Map.Entry::getKey)
                .toList();
    }

    public PatternCost cost() {
        return cost;
    }
}
