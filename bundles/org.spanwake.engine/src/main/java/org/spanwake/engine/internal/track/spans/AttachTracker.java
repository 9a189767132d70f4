package org.spanwake.engine.internal.track.spans;

import com.carrotsearch.hppc.IntHashSet;
import com.carrotsearch.hppc.IntIntHashMap;
import com.carrotsearch.hppc.cursors.IntCursor;
import org.jspecify.annotations.Nullable;
import org.spanwake.engine.internal.model.kernel.KernelThread;
import org.spanwake.engine.internal.model.spans.Ownership;
import org.spanwake.engine.internal.model.spans.SpanEvent;
import org.spanwake.engine.internal.model.spans.Spans;
import org.spanwake.engine.internal.store.Timeline;

/** Which span is current on each of a host's threads, as attach and detach events say. Takes them in order of time. */
final class AttachTracker {
    private final Ownership ownership;

    /** The threads on which a span is current now. */
    private final IntHashSet attached = new IntHashSet();

    /** For when the thread of a detach cannot be found. */
    private final IntIntHashMap threadsByVtid = new IntIntHashMap();

    AttachTracker(Ownership ownership) {
        this.ownership = ownership;
    }

    void attach(SpanEvent event, @Nullable KernelThread thread, int span) {
        if (thread == null) {
            detach(event, null);
            return;
        }
        ownership.attaching(thread.index()).put(event.time, span, Spans.NONE);
        attached.add(thread.index());
        threadsByVtid.put(event.vtid, thread.index());
    }

    void detach(SpanEvent event, @Nullable KernelThread thread) {
        int index = thread != null ? thread.index() : threadsByVtid.getOrDefault(event.vtid, Spans.NONE);
        if (attached.remove(index)) {
            ownership.attaching(index).put(event.time, Spans.NONE, Spans.NONE);
        }
    }

    /** After a loss, any thread may have gone on to another span. */
    void detachAll(long time) {
        for (IntCursor thread : attached) {
            Timeline owners = ownership.attaching(thread.value);
            owners.put(Math.max(time, owners.start(owners.last())), Spans.NONE, Spans.NONE);
        }
        attached.clear();
    }
}
