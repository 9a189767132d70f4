package org.spanwake.cli.rings;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import org.spanwake.ctf.model.Clock;
import org.spanwake.engine.internal.model.Pause;

/** Keeps the newest entries of the rings in bounded memory, for the flight recorder. */
public final class RingHistory implements RingSink {
    /** What an entry takes in the heap or in a trace, apart from its text. */
    private static final int ENTRY_BYTES = 192;

    private final long maxBytes;
    private final long slowNanos;
    private final Runnable onSlow;
    private final Deque<RingEntry> entries = new ArrayDeque<>();
    private long bytes;
    private boolean sawSlowRequest;

    /** The time of the latest entry that has had to make room. Older ones from other rings are of no use either. */
    private long evicted = Long.MIN_VALUE;

    private long begin = Long.MIN_VALUE;
    private long end;
    private boolean hasSaved;

    /** {@code onSlow} runs on the drainer's thread, after a request that took longer than {@code slow}. */
    public RingHistory(long maxBytes, Duration slow, Runnable onSlow) {
        this.maxBytes = maxBytes;
        this.slowNanos = slow.toNanos();
        this.onSlow = onSlow;
    }

    @Override
    public synchronized void accept(RingEntry entry) {
        entries.add(entry);
        bytes += size(entry);
        while (bytes > maxBytes) {
            RingEntry oldest = entries.remove();
            bytes -= size(oldest);
            evicted = Math.max(evicted, oldest.time());
        }
        sawSlowRequest |= entry instanceof RingEntry.Event event
                && event.kind() == RingEntry.Kind.END
                && event.number() > slowNanos;
    }

    private static long size(RingEntry entry) {
        return ENTRY_BYTES
                + (entry instanceof RingEntry.Event event
                        ? 2L * (event.service().length() + event.text().length())
                        : 0);
    }

    @Override
    public void reached(long time) {
        boolean slow;
        synchronized (this) {
            begin = begin == Long.MIN_VALUE ? time : begin;
            end = time;
            slow = sawSlowRequest;
            sawSlowRequest = false;
        }
        // Only now, so that a snapshot also has what the other processes did during the request.
        if (slow) {
            onSlow.run();
        }
    }

    /** Leaves all so far out of the next snapshot. */
    public synchronized void restart() {
        evicted = Math.max(evicted, end);
    }

    /**
     * Moves the history into a trace, so that no two snapshots have the same event. The draining goes on meanwhile.
     * With no entry, it makes no folder. What is missing since the last snapshot is listed as a pause.
     */
    public void snapshot(Path folder, Clock clock) throws IOException {
        List<RingEntry> taken;
        long cut;
        long from;
        long to;
        List<Pause> missed;
        synchronized (this) {
            taken = List.copyOf(entries);
            cut = evicted;
            from = Math.max(begin, evicted);
            to = Math.max(from, end);
            missed = hasSaved && from > begin ? List.of(new Pause(begin, from)) : List.of();
            hasSaved = true;
            entries.clear();
            bytes = 0;
            begin = to;
        }
        try (RingTrace trace = new RingTrace(folder, clock)) {
            trace.reached(from);
            for (RingEntry entry : taken) {
                if (entry instanceof RingEntry.Loss loss && loss.from() < cut && cut <= loss.time()) {
                    trace.accept(new RingEntry.Loss(loss.stream(), cut, loss.time(), loss.count()));
                } else if (entry.time() >= cut) {
                    trace.accept(entry);
                }
            }
            trace.reached(to);
        }
        if (!missed.isEmpty() && Files.exists(folder)) {
            Pause.write(missed, folder);
        }
    }
}
