package org.spanwake.engine.internal.ftrace;

import java.io.IOException;
import java.time.Duration;
import org.spanwake.ctf.StreamWriter;

/** Converts the pages of one CPU, in order. It does not depend on any other CPU's. */
public final class CpuConverter {
    /** A longer step back of the clock means a damaged page. A shorter one is evened out. */
    private static final long MAX_STEP_BACK = Duration.ofSeconds(1).toNanos();

    private static final long MAX_SILENCE = Duration.ofDays(1).toNanos();

    /** Far beyond any uptime or Unix time, and small enough that sums of times do not overflow. */
    private static final long MAX_TIME = 1L << 61;

    final SyscallWriter calls;

    /** The thread that {@code task_newtask} last announced, and whether it is in its parent's process. */
    int newTid;

    boolean newTidIsThread;

    private final FtraceConverter converter;
    private final PageReader reader;
    private final StreamWriter stream;
    private boolean begun;
    private boolean isSnapshot;
    private long time;
    private long lost;

    CpuConverter(FtraceConverter converter, TracedKernel kernel, StreamWriter stream) {
        this.converter = converter;
        this.stream = stream;
        reader = new PageReader(kernel);
        calls = new SyscallWriter(this, kernel.order());
    }

    /** Says, before the first page, that older events were meant to be overwritten or left out. That is no loss. */
    public void snapshot() {
        isSnapshot = true;
        stream.beginLate();
    }

    /** Converts a page, as a read of {@code trace_pipe_raw} gives it. */
    public void page(byte[] data, int offset, int length) throws IOException {
        long missed = reader.open(data, offset, length);
        while (reader.next()) {
            long now = reader.time();
            if (now < 0 || now > MAX_TIME || (begun && (now < time - MAX_STEP_BACK || now > time + MAX_SILENCE))) {
                throw new DamagedPageException("an event's time is impossible");
            }
            if (missed > 0) {
                markLoss(missed, now);
                missed = 0;
            }
            begun = true;
            time = now;
            converter.translation(reader.id()).write(reader, this);
        }
        if (missed > 0) {
            markLoss(missed, begun ? time : Math.min(reader.time(), MAX_TIME));
        }
    }

    private void markLoss(long count, long until) throws IOException {
        calls.release();
        long bounded = Math.min(count, Integer.MAX_VALUE);
        lost += bounded;
        if (begun || !isSnapshot) {
            stream.lost(bounded, until);
        }
    }

    /** After the last page, takes the kernel's own count of lost events, and adds those that no page has counted. */
    public void lostInAll(long count) throws IOException {
        if (count > lost && begun && !isSnapshot) {
            markLoss(count - lost, time);
        }
    }

    /**
     * After the last page, takes the count of events that a full buffer refused. Nothing marks their place. In a buffer
     * that was read only at the end, they follow its last event.
     */
    void dropped(long count, long end) throws IOException {
        if (count > 0 && begun) {
            markLoss(count, end - time > MAX_SILENCE ? time : end);
        }
    }

    /** Says that the pages end before the recording did. */
    public void endEarly() {
        stream.endEarly();
    }

    /** Starts an event of the trace, for the kernel's current one. */
    StreamWriter begin(int id) throws IOException {
        if (!reader.isInInterrupt()) {
            calls.release();
        }
        return begin(id, time, reader.tid());
    }

    StreamWriter begin(int id, long at, int tid) throws IOException {
        return stream.event(id, at).int32(tid);
    }
}
