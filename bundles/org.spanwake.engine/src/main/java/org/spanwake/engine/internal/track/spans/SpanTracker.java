package org.spanwake.engine.internal.track.spans;

import com.carrotsearch.hppc.IntIntHashMap;
import java.util.BitSet;
import org.jspecify.annotations.Nullable;
import org.spanwake.engine.internal.model.Capability;
import org.spanwake.engine.internal.model.Counter;
import org.spanwake.engine.internal.model.Counters;
import org.spanwake.engine.internal.model.UnknownReason;
import org.spanwake.engine.internal.model.kernel.KernelHistory;
import org.spanwake.engine.internal.model.kernel.KernelThread;
import org.spanwake.engine.internal.model.spans.Ownership;
import org.spanwake.engine.internal.model.spans.SpanEvent;
import org.spanwake.engine.internal.model.spans.SpanFlag;
import org.spanwake.engine.internal.model.spans.Spans;
import org.spanwake.engine.internal.source.SpanSink;
import org.spanwake.engine.internal.store.IntervalSet;

/** Pairs the starts and ends of one host's spans. Takes events in order of time. */
public final class SpanTracker implements SpanSink {
    private final Spans spans;
    private final int host;
    private final KernelHistory kernel;
    private final ThreadFinder finder;
    private final Counters counters;
    private final int first;
    private final Ownership ownership;
    private final AttachTracker attachments;
    private final IntervalSet losses = new IntervalSet();
    /** Spans without a start whose end event gave their duration. */
    private final BitSet measured = new BitSet();

    private final IntIntHashMap openVtids = new IntIntHashMap();
    private final ServiceNames services = new ServiceNames();
    private long traceStart = Long.MAX_VALUE;
    private long traceEnd = Long.MIN_VALUE;

    public SpanTracker(Spans spans, int host, KernelHistory kernel, Counters counters) {
        this.spans = spans;
        this.host = host;
        this.kernel = kernel;
        this.finder = new ThreadFinder(kernel);
        this.counters = counters;
        this.first = spans.size();
        this.ownership = new Ownership(kernel.threads().size());
        this.attachments = new AttachTracker(ownership);
    }

    @Override
    public void started(SpanEvent event) {
        if (findOpen(event) != Spans.NONE) {
            counters.raise(Counter.REPEATED_SYNC_EVENTS);
        } else {
            int span = add(event);
            spans.flag(span, SpanFlag.NO_END, true);
            spans.index().opened(span);
            openVtids.put(span, event.vtid);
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
            span = add(event);
            spans.flag(span, SpanFlag.NO_START, true);
            noteOutcome(span, event);
            if (event.duration >= 0 && event.duration < event.time) {
                spans.setTimes(span, event.time - event.duration, spans.end(span));
                measured.set(span);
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

    /** A span that is not known may be a remote parent, or have begun before the recording. It owns nothing. */
    @Override
    public void attached(SpanEvent event) {
        int span = find(event);
        if (span == Spans.NONE || event.virtual) {
            detached(event);
        } else {
            attachments.attach(event, finder.find(event), span);
            ownership.attachedSpans.set(span);
        }
        if (span != Spans.NONE && event.virtual) {
            ownership.onVirtualThreads.set(span);
        }
    }

    @Override
    public void detached(SpanEvent event) {
        covers(event.time);
        attachments.detach(event, finder.find(event));
    }

    /** Equal vtids vouch for an event that falls in a gap of the kernel trace. */
    private void confirmThread(int span, SpanEvent end) {
        int startVtid = openVtids.remove(span);
        if (spans.has(span, SpanFlag.NO_THREAD)) {
            return;
        }
        KernelThread thread = finder.find(end);
        if (thread != null && spans.thread(span) != Spans.NONE) {
            if (thread.index() != spans.thread(span)) {
                ownership.endThreads.put(span, thread.index());
            }
        } else if (startVtid == SpanEvent.ABSENT || startVtid != end.vtid) {
            spans.setThread(span, Spans.NONE);
        } else if (thread != null) {
            spans.setThread(span, thread.index());
        }
    }

    @Override
    public void logged(SpanEvent event, String text) {
        int span = find(event);
        if (span == Spans.NONE) {
            counters.raise(Counter.LOGS_WITHOUT_SPAN);
        } else {
            spans.log(span, event.time, text);
        }
    }

    /** For a dialect with no starts or ends: a span lasts from its first event to its last. */
    @Override
    public void annotated(SpanEvent event, String text) {
        int span = find(event);
        if (span == Spans.NONE) {
            span = add(event);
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
            attachments.detachAll(from);
        } else {
            covers(reason == UnknownReason.BEFORE_TRACE ? to : from);
        }
    }

    private void covers(long time) {
        traceStart = Math.min(traceStart, time);
        traceEnd = Math.max(traceEnd, time);
    }

    private int findOpen(SpanEvent event) {
        covers(event.time);
        int span = spans.index().findOpen(event.traceHigh, event.traceLow, event.spanId);
        return span >= first ? span : Spans.NONE;
    }

    private int find(SpanEvent event) {
        int open = findOpen(event);
        int span = open != Spans.NONE ? open : spans.find(event.traceHigh, event.traceLow, event.spanId);
        return span >= first ? span : Spans.NONE;
    }

    private int add(SpanEvent event) {
        KernelThread thread = finder.find(event);
        int span = spans.add(host, event, thread == null ? Spans.NONE : thread.index());
        services.add(event, thread);
        return span;
    }

    /**
     * Gives cut spans the extent that the recording vouches for, and works out who owns each thread. The heartbeat may
     * stop it by throwing.
     */
    public Ownership finish(Runnable heartbeat) {
        attachments.detachAll(traceEnd);
        boolean inferred = !kernel.has(Capability.SWITCHES);
        for (int span = first; span < spans.size(); span++) {
            if (spans.isFlagged(span) || spans.thread(span) == Spans.NONE || !ownership.endThreads.isEmpty()) {
                KernelThread thread = spans.thread(span) == Spans.NONE
                        ? null
                        : kernel.threads().get(spans.thread(span));
                checkThread(span);
                bound(span, thread);
            }
            flag(span, inferred);
        }
        heartbeat.run();
        services.apply(spans, first);
        new NestingOwnership(spans, measured, counters, heartbeat).own(first, ownership);
        return ownership;
    }

    private void checkThread(int span) {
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

    private void bound(int span, @Nullable KernelThread thread) {
        if (spans.has(span, SpanFlag.NO_END)) {
            counters.raise(Counter.SPANS_WITHOUT_END);
            long end = Math.min(traceEnd, thread == null ? Long.MAX_VALUE : thread.died());
            boolean inLoss = losses.lastEndBefore(spans.start(span) + 1) > spans.start(span);
            spans.setTimes(
                    span,
                    spans.start(span),
                    inLoss ? spans.start(span) : Math.min(end, losses.nextStartAfter(spans.start(span))));
        } else if (spans.has(span, SpanFlag.NO_START)) {
            counters.raise(Counter.SPANS_WITHOUT_START);
            if (!measured.get(span)) {
                long start = Math.max(traceStart, thread == null ? Long.MIN_VALUE : thread.born());
                spans.setTimes(
                        span,
                        Math.min(spans.end(span), Math.max(start, losses.lastEndBefore(spans.end(span)))),
                        spans.end(span));
            }
        }
    }

    private void flag(int span, boolean inferred) {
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
