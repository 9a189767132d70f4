package org.spanwake.engine.internal.track.spans;

import com.carrotsearch.hppc.IntIntHashMap;
import java.util.BitSet;
import org.spanwake.engine.internal.model.Capability;
import org.spanwake.engine.internal.model.Counter;
import org.spanwake.engine.internal.model.Counters;
import org.spanwake.engine.internal.model.UnknownReason;
import org.spanwake.engine.internal.model.kernel.KernelHistory;
import org.spanwake.engine.internal.model.kernel.KernelThread;
import org.spanwake.engine.internal.model.spans.Ownership;
import org.spanwake.engine.internal.model.spans.RuntimeLock;
import org.spanwake.engine.internal.model.spans.SpanEvent;
import org.spanwake.engine.internal.model.spans.SpanFlag;
import org.spanwake.engine.internal.model.spans.Spans;
import org.spanwake.engine.internal.source.SpanSink;
import org.spanwake.engine.internal.source.UserThreadSink;
import org.spanwake.engine.internal.store.IntervalSet;

/** Builds one host's spans from sync events. */
public final class SpanTracker implements SpanSink {
    private final Spans spans;
    private final int host;
    private final KernelHistory kernel;
    private final UserThreads threads;
    private final UserThreadSink virtualThreads;
    private final AttachTracker attaches;
    private final Counters counters;
    private final int firstSpan;
    private final Ownership ownership;
    private final IntervalSet losses;
    private final MigratingSpans migrating;
    /** Spans without a start whose end event gave their duration. */
    private final BitSet withStatedDuration = new BitSet();

    /** The vtid that started each open span. */
    private final IntIntHashMap openVtids = new IntIntHashMap();

    private final ServiceNames services = new ServiceNames();
    private long traceStart = Long.MAX_VALUE;
    private long traceEnd = Long.MIN_VALUE;

    public SpanTracker(Spans spans, int host, KernelHistory kernel, Counters counters) {
        this.spans = spans;
        this.host = host;
        this.kernel = kernel;

        this.counters = counters;
        this.firstSpan = spans.size();
        this.ownership = new Ownership();
        this.attaches = new AttachTracker(ownership);
        this.threads = new UserThreads(kernel, attaches);
        this.virtualThreads = threads.addRuntime("virtual thread", "carrier thread");
        this.losses = ownership.losses;
        this.migrating = new MigratingSpans(spans, kernel);
    }

    public UserThreads userThreads() {
        return threads;
    }

    @Override
    public UserThreadSink virtualThreads() {
        return virtualThreads;
    }

    @Override
    public void runtimeLock(SpanEvent event, long address, long length, String name) {
        extendTraceTo(event.time);
        KernelThread thread = threads.finder.find(event);
        if (thread != null) {
            ownership.runtimeLocks.add(new RuntimeLock(thread.process().index(), address, length, name));
        }
    }

    @Override
    public void started(SpanEvent event) {
        if (findOpen(event) != Spans.NONE) {
            counters.raise(Counter.REPEATED_SYNC_EVENTS);
        } else {
            int span = add(event, event.byMark ? threads.marked(event, false) : threads.writer(event));
            spans.flag(span, SpanFlag.NO_END, true);
            spans.index().opened(span);
            if (event.mayMigrate) {
                migrating.add(span);
            }
            openVtids.put(span, event.byMark ? SpanEvent.ABSENT : event.vtid);
            if (event.virtual) {
                counters.raise(Counter.SPANS_ON_VIRTUAL_THREADS);
                ownership.onVirtualThreads.set(span);
                spans.disown(span);
            }
        }
    }

    @Override
    public void ended(SpanEvent event) {
        int span = find(event);
        if (span == Spans.NONE) {
            span = add(event, endThread(event));
            spans.flag(span, SpanFlag.NO_START, true);
            noteOutcome(span, event);
            if (event.duration >= 0 && event.duration < event.time) {
                spans.setTimes(span, event.time - event.duration, spans.end(span));
                withStatedDuration.set(span);
            }
        } else if (!spans.has(span, SpanFlag.NO_END)) {
            counters.raise(Counter.REPEATED_SYNC_EVENTS);
        } else {
            spans.flag(span, SpanFlag.NO_END, false);
            spans.index().closed(span);
            spans.setTimes(span, spans.start(span), event.time);
            noteOutcome(span, event);
            confirmThread(span, event);
        }
    }

    private void noteOutcome(int span, SpanEvent end) {
        if (end.movable && !end.operation.isEmpty()) {
            spans.setNames(span, "", end.operation);
        }
        if (end.failed) {
            spans.log(span, end.time, "error");
        }
    }

    /** An unknown span counts as a detach. It may be a remote parent, or have begun before the recording. */
    @Override
    public void attached(SpanEvent event) {
        int span = find(event);
        if (span == Spans.NONE || event.virtual) {
            detached(event);
        } else {
            attaches.attach(event, threads.writer(event), span);
            ownership.attachedSpans.set(span);
        }
        if (span != Spans.NONE && event.virtual) {
            ownership.onVirtualThreads.set(span);
        }
    }

    @Override
    public void detached(SpanEvent event) {
        extendTraceTo(event.time);
        attaches.detach(event, threads.writer(event));
    }

    /** An end has no flags, so only the lack of a thread shows that a mark may name one. */
    private int endThread(SpanEvent end) {
        int writer = threads.writer(end);
        return writer != Spans.NONE ? writer : threads.marked(end, true);
    }

    /** Checks the thread of a span's end. If kernel events are missing, matching vtids identify the thread. */
    private void confirmThread(int span, SpanEvent end) {
        int startVtid = openVtids.remove(span);
        if (spans.has(span, SpanFlag.NO_THREAD)) {
            return;
        }
        int thread = endThread(end);
        if (thread != Spans.NONE && spans.thread(span) != Spans.NONE) {
            if (thread != spans.thread(span)) {
                ownership.endThreads.put(span, thread);
            }
        } else if (startVtid == SpanEvent.ABSENT || startVtid != end.vtid) {
            spans.setThread(span, Spans.NONE);
        } else if (thread != Spans.NONE) {
            spans.setThread(span, thread);
        }
    }

    @Override
    public void logged(SpanEvent event, String text) {
        int span = find(event);
        if (span == Spans.NONE) {
            counters.raise(Counter.LOGS_WITHOUT_SPAN);
        } else {
            spans.log(span, Math.max(spans.start(span), event.time - event.age), text);
        }
    }

    @Override
    public void annotated(SpanEvent event, String text) {
        int span = find(event);
        if (span == Spans.NONE) {
            span = add(event, threads.writer(event));
        } else {
            spans.setTimes(span, spans.start(span), event.time);
            confirmThread(span, event);
        }
        openVtids.put(span, event.vtid);
        spans.log(span, event.time, text);
    }

    @Override
    public void gap(int cpu, long from, long to, UnknownReason reason) {
        if (reason == UnknownReason.LOST_EVENTS) {
            losses.add(from, to);
            attaches.detachAll(from);
            virtualThreads.lost(from, to);
        } else {
            extendTraceTo(reason == UnknownReason.BEFORE_TRACE ? to : from);
        }
    }

    private void extendTraceTo(long time) {
        traceStart = Math.min(traceStart, time);
        traceEnd = Math.max(traceEnd, time);
    }

    private int findOpen(SpanEvent event) {
        extendTraceTo(event.time);
        int span = spans.index().findOpen(event.traceHigh, event.traceLow, event.spanId);
        return span >= firstSpan ? span : Spans.NONE;
    }

    private int find(SpanEvent event) {
        int open = findOpen(event);
        int span = open != Spans.NONE ? open : spans.find(event.traceHigh, event.traceLow, event.spanId);
        return span >= firstSpan ? span : Spans.NONE;
    }

    private int add(SpanEvent event, int thread) {
        int span = spans.add(host, event, thread);
        services.add(event, threads.real(thread));
        return span;
    }

    /**
     * Estimates the starts and ends that were not recorded, and works out which span each thread worked for.
     *
     * @param heartbeat is called now and then, and may stop the work by throwing
     */
    public Ownership finish(Runnable heartbeat) {
        attaches.detachAll(traceEnd);
        for (int span : migrating.find(ownership.endThreads).toArray()) {
            counters.raise(Counter.SPANS_ACROSS_THREADS);
            spans.disown(span);
        }
        boolean inferred = !kernel.has(Capability.SWITCHES);
        for (int span = firstSpan; span < spans.size(); span++) {
            if (spans.isFlagged(span) || spans.thread(span) == Spans.NONE || !ownership.endThreads.isEmpty()) {
                int thread = spans.thread(span);
                disownIfThreadUncertain(span);
                estimateMissingTime(span, thread);
            }
            setQualityFlags(span, inferred);
        }
        heartbeat.run();
        services.apply(spans, firstSpan);
        new NestingOwnership(spans, firstSpan, threads.count(), ownership, withStatedDuration, counters)
                .assign(heartbeat);
        return ownership;
    }

    private void disownIfThreadUncertain(int span) {
        if (spans.thread(span) == Spans.NONE && !spans.has(span, SpanFlag.NO_THREAD)) {
            counters.raise(Counter.SPANS_WITHOUT_THREAD);
            spans.disown(span);
        } else if (ownership.endThreads.containsKey(span) && !ownership.follows(spans, span)) {
            counters.raise(Counter.SPANS_ACROSS_THREADS);
            spans.disown(span);
        } else if (spans.has(span, SpanFlag.NO_START) && ownership.follows(spans, span)) {
            spans.disown(span);
        }
    }

    /** Extends a span with no start or no end as far as the trace, its thread's life and the nearest loss allow. */
    private void estimateMissingTime(int span, int thread) {
        long start = spans.start(span);
        long end = spans.end(span);
        if (spans.has(span, SpanFlag.NO_END)) {
            counters.raise(Counter.SPANS_WITHOUT_END);
            long latest = Math.min(traceEnd, thread == Spans.NONE ? Long.MAX_VALUE : threads.died(thread));
            boolean inLoss = losses.lastEndBefore(start + 1) > start;
            spans.setTimes(span, start, inLoss ? start : Math.min(latest, losses.nextStartAfter(start)));
        } else if (spans.has(span, SpanFlag.NO_START)) {
            counters.raise(Counter.SPANS_WITHOUT_START);
            if (!withStatedDuration.get(span)) {
                long earliest = Math.max(traceStart, thread == Spans.NONE ? Long.MIN_VALUE : threads.born(thread));
                spans.setTimes(span, Math.min(end, Math.max(earliest, losses.lastEndBefore(end))), end);
            }
        }
    }

    private void setQualityFlags(int span, boolean inferred) {
        long start = spans.start(span);
        long end = spans.end(span);
        if (inferred) {
            spans.flag(span, SpanFlag.INFERRED, true);
        }
        if (losses.overlaps(start - 1, end + 1) || kernel.losses().overlaps(start - 1, end + 1)) {
            spans.flag(span, SpanFlag.LOST_EVENTS, true);
        }
        if (start < kernel.start() || end > kernel.end()) {
            spans.flag(span, SpanFlag.OUTSIDE_KERNEL_TRACE, true);
        }
    }
}
