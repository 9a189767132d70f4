package org.spanwake.engine.internal.model.spans;

import com.carrotsearch.hppc.IntIntHashMap;
import java.util.BitSet;
import java.util.Collections;
import java.util.List;
import java.util.stream.IntStream;
import org.spanwake.engine.internal.store.Timeline;

/** Which span each of a host's threads works for: by attach events where a thread has any, else by nesting. */
public final class Ownership {
    private static final Timeline NOBODY = new Timeline(Spans.NONE, Spans.NONE);

    private final Timeline[] byThread;
    private final BitSet attachingThreads = new BitSet();
    public final IntIntHashMap endThreads = new IntIntHashMap();
    public final BitSet attachedSpans = new BitSet();
    public final BitSet onVirtualThreads = new BitSet();

    public Ownership(int threadCount) {
        this(Collections.nCopies(threadCount, NOBODY));
    }

    /** Takes the owners of each thread. An index keeps no more, because only inference needs the rest. */
    public Ownership(List<Timeline> owners) {
        byThread = owners.toArray(Timeline[]::new);
    }

    public int threadCount() {
        return byThread.length;
    }

    public void set(int thread, Timeline owners) {
        byThread[thread] = owners;
    }

    public Timeline attaching(int thread) {
        if (!attachingThreads.get(thread)) {
            attachingThreads.set(thread);
            byThread[thread] = new Timeline(Spans.NONE, Spans.NONE);
        }
        return byThread[thread];
    }

    /** Values: the current span, and by nesting the one around it; either may be {@link Spans#NONE}. */
    public Timeline of(int thread) {
        return byThread[thread];
    }

    /** Whether a thread's owners come from attach events. */
    public boolean attaches(int thread) {
        return thread >= 0 && attachingThreads.get(thread);
    }

    public boolean anyAttaches() {
        return !attachingThreads.isEmpty();
    }

    /** Whether a span's threads are told by attach events, so that it may have several. */
    public boolean follows(Spans spans, int span) {
        return anyAttaches()
                && (attaches(spans.thread(span)) || attachedSpans.get(span) || attaches(endThread(spans, span)));
    }

    /** The thread that ended a span. {@link Spans#thread} is the one that started it. */
    public int endThread(Spans spans, int span) {
        return endThreads.getOrDefault(span, spans.thread(span));
    }

    /** The spans that were current on a virtual thread whose carriers are not known. */
    public IntStream spansOnVirtualThreads() {
        return onVirtualThreads.stream();
    }
}
