package org.spanwake.engine.internal.model.spans;

import com.carrotsearch.hppc.IntIntHashMap;
import com.carrotsearch.hppc.LongLongHashMap;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.Collections;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.stream.IntStream;
import org.spanwake.engine.internal.store.IntervalSet;
import org.spanwake.engine.internal.store.Timeline;

/**
 * Tells which span each of a host's threads works for at any time. That comes from attach events where a thread has
 * any, and otherwise from the nesting of its spans.
 */
public final class Ownership {
    public static final long NO_TIMER = Long.MIN_VALUE;

    private static final Timeline NOBODY = new Timeline(Spans.NONE, Spans.NONE);

    private final List<Timeline> byThread;
    private final BitSet attachingThreads = new BitSet();
    public final IntIntHashMap endThreads = new IntIntHashMap();
    public final BitSet attachedSpans = new BitSet();
    public final BitSet onVirtualThreads = new BitSet();

    /** When sync events were lost. A thread may then have taken up or left any span. */
    public final IntervalSet losses = new IntervalSet();

    /** The locks that the host's runtimes announced. */
    public final Set<RuntimeLock> runtimeLocks = new LinkedHashSet<>();

    /** The waits for monitors that the host's JVMs reported, in no order. */
    public final List<MonitorEntry> monitorEntries = new ArrayList<>();

    /** The threads on which timers resume spans. */
    public final BitSet timerThreads = new BitSet();

    /** By a thread and an entry of its owners, when the timer was due that caused that attach event. */
    private final LongLongHashMap timers = new LongLongHashMap();

    public Ownership() {
        this(List.of());
    }

    /** Takes each thread's timeline of owners. An index keeps only these, as only inference needs the other fields. */
    public Ownership(List<Timeline> owners) {
        byThread = new ArrayList<>(owners);
    }

    public synchronized void set(int thread, Timeline owners) {
        byThread.addAll(Collections.nCopies(Math.max(0, thread + 1 - byThread.size()), NOBODY));
        byThread.set(thread, owners);
    }

    /** The timeline to add a thread's attach events to. The first call marks the thread as one that has them. */
    public Timeline attaching(int thread) {
        if (!attachingThreads.get(thread)) {
            attachingThreads.set(thread);
            set(thread, new Timeline(Spans.NONE, Spans.NONE));
        }
        return of(thread);
    }

    /**
     * A thread's owners. The first value is the current span, and the second is the span that it is nested in. Either
     * may be {@link Spans#NONE}.
     */
    public Timeline of(int thread) {
        return thread < byThread.size() ? byThread.get(thread) : NOBODY;
    }

    /** Notes that a thread's latest attach event is for a timer that was due at a time. */
    public void attachedByTimer(int thread, long due) {
        timerThreads.set(thread);
        timers.put((long) thread << Integer.SIZE | of(thread).last(), due);
    }

    /** When the timer was due for which a thread took up its span of a time, or {@link #NO_TIMER}. */
    public long timerDue(int thread, long time) {
        return timers.getOrDefault((long) thread << Integer.SIZE | of(thread).entryAt(time), NO_TIMER);
    }

    /** Whether a thread's owners come from attach events. */
    public boolean attaches(int thread) {
        return thread >= 0 && attachingThreads.get(thread);
    }

    public boolean anyAttaches() {
        return !attachingThreads.isEmpty();
    }

    /** Whether attach events tell which threads work for a span. If so, it may have several. */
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
