package org.spanwake.cli.watch;

import com.carrotsearch.hppc.BitMixer;
import com.carrotsearch.hppc.LongHashSet;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.function.IntPredicate;
import java.util.stream.IntStream;
import org.spanwake.engine.internal.model.carryover.OpenSpans;
import org.spanwake.engine.internal.model.spans.Spans;
import org.spanwake.engine.internal.model.spans.TraceId;

/** Knows which requests have been counted, so that overlapping windows count each of them once. */
final class RequestLedger {
    /** A hash of each span of the requests that one window counted, and the time that its chunks reached. */
    private record Page(LongHashSet spans, long reach) {}

    private final OpenSpans openSpans;
    private final Deque<Page> pages = new ArrayDeque<>();

    RequestLedger(OpenSpans openSpans) {
        this.openSpans = openSpans;
    }

    /**
     * Whether a root of a window's spans is a request that has not been counted. It is no request if it only lacks its
     * parent because that began before the window's chunks.
     */
    boolean isUncounted(Spans spans, int root) {
        TraceId trace = spans.trace(root);
        long parent = spans.parent(root);
        return !isCounted(trace, spans.id(root))
                && (parent == 0 || !(isCounted(trace, parent) || openSpans.contains(trace, parent)));
    }

    private boolean isCounted(TraceId trace, long span) {
        long hash = hash(trace, span);
        return pages.stream().anyMatch(page -> page.spans.contains(hash));
    }

    private static long hash(TraceId trace, long span) {
        return BitMixer.mix64(BitMixer.mix64(BitMixer.mix64(trace.high()) ^ trace.low()) ^ span);
    }

    /** Enters the spans of the requests that a window has counted. */
    void enter(Spans spans, IntPredicate counted, long reach) {
        LongHashSet hashes = new LongHashSet();
        IntStream.range(0, spans.size())
                .filter(counted)
                .forEach(span -> hashes.add(hash(spans.trace(span), spans.id(span))));
        pages.add(new Page(hashes, reach));
    }

    /** Forgets the windows whose chunks ended before a time. */
    void forgetBefore(long time) {
        pages.removeIf(page -> page.reach < time);
    }
}
