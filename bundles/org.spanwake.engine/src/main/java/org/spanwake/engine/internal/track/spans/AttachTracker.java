package org.spanwake.engine.internal.track.spans;

import com.carrotsearch.hppc.IntHashSet;
import com.carrotsearch.hppc.LongIntHashMap;
import com.carrotsearch.hppc.cursors.IntCursor;
import org.spanwake.engine.internal.model.spans.Ownership;
import org.spanwake.engine.internal.model.spans.SpanEvent;
import org.spanwake.engine.internal.model.spans.Spans;
import org.spanwake.engine.internal.store.Timeline;

/** Follows which span attach events make current on each thread. A thread that is not known is {@link Spans#NONE}. */
final class AttachTracker {
    private final Ownership ownership;

    /** The threads on which a span is current now. */
    private final IntHashSet attachedThreads = new IntHashSet();

    /** The thread of each vtid's last attach event, for when the thread of a detach event cannot be found. */
    private final LongIntHashMap threadsByVtid = new LongIntHashMap();

    AttachTracker(Ownership ownership) {
        this.ownership = ownership;
    }

    void attach(SpanEvent event, int thread, int span) {
        if (thread == Spans.NONE) {
            detach(event, thread);
        } else {
            attach(thread, event.time, span);
            threadsByVtid.put(vtidInProcess(event), thread);
            if (event.age > 0) {
                ownership.attachedByTimer(thread, event.time - event.age);
            }
        }
    }

    private void attach(int thread, long time, int span) {
        ownership.attaching(thread).put(time, span, Spans.NONE);
        attachedThreads.add(thread);
    }

    void detach(SpanEvent event, int thread) {
        detach(
                thread != Spans.NONE ? thread : threadsByVtid.getOrDefault(vtidInProcess(event), Spans.NONE),
                event.time);
    }

    private void detach(int thread, long time) {
        if (attachedThreads.remove(thread)) {
            ownership.attaching(thread).put(time, Spans.NONE, Spans.NONE);
        }
    }

    /** A user-level thread that was not known to be mounted leaves its carrier, and takes the current span along. */
    void move(int carrier, int thread, long time) {
        if (attachedThreads.contains(carrier)) {
            attach(thread, time, ownership.of(carrier).valueAt(time));
            detach(carrier, time);
        }
    }

    private static long vtidInProcess(SpanEvent event) {
        return (long) event.hostPid << Integer.SIZE | Integer.toUnsignedLong(event.vtid);
    }

    /** Ends the current span of every thread. After lost events, any thread may have gone on to another span. */
    void detachAll(long time) {
        for (IntCursor thread : attachedThreads) {
            Timeline owners = ownership.attaching(thread.value);
            owners.put(Math.max(time, owners.start(owners.last())), Spans.NONE, Spans.NONE);
        }
        attachedThreads.clear();
    }
}
