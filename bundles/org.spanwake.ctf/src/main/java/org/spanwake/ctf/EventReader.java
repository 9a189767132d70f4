package org.spanwake.ctf;

import java.io.IOException;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.IdentityHashMap;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.function.LongConsumer;
import java.util.function.LongUnaryOperator;
import org.spanwake.ctf.model.StreamClass;

/**
 * Merges the streams of some traces, and hands the selected events and the gaps to their handlers in order of time.
 * Streams are decoded ahead on other threads; the handlers run on the caller's.
 */
public final class EventReader {
    private final Consumer<Gap> gapHandler;
    /** A binary heap on time. */
    private final StreamFeed[] heap;

    private int size;

    /**
     * Prepares to read.
     *
     * @param timeBase turns nanoseconds since the clock's zero into Unix time, in place of the offset that each trace
     *     states; it must never decrease, and any thread may call it
     * @param progress told of the bytes of each packet; it may stop the reading by throwing
     */
    public EventReader(
            List<CtfTrace> traces,
            LongUnaryOperator timeBase,
            Selection selection,
            Consumer<Gap> gapHandler,
            LongConsumer progress)
            throws IOException {
        this.gapHandler = gapHandler;
        TextCache texts = new TextCache();
        Selection.Entry[] entries = selection.byNumber();
        List<StreamFeed> feeds = new ArrayList<>();
        for (CtfTrace trace : traces) {
            long stated = trace.metadata().clock().offsetNanos();
            LongUnaryOperator own = nanos -> timeBase.applyAsLong(nanos - stated);
            Map<StreamClass, EventDecoders> decoders = new IdentityHashMap<>();
            for (CtfTrace.DataStream stream : trace.streams()) {
                EventDecoders shared = decoders.computeIfAbsent(
                        stream.type(), type -> new EventDecoders(type, trace.layout(type), selection));
                feeds.add(new StreamFeed(
                        new StreamDecoder(trace, stream, shared, own),
                        new Event(stream.cpu(), entries, texts),
                        progress));
            }
        }
        for (Iterator<StreamFeed> each = feeds.iterator(); each.hasNext(); ) {
            if (!each.next().nextBatch()) {
                each.remove();
            }
        }
        feeds.sort(Comparator.comparingLong(StreamFeed::time));
        heap = feeds.toArray(StreamFeed[]::new);
        size = heap.length;
    }

    /** Hands on the next event or gap. Returns false when there is none. */
    public boolean step() throws IOException {
        if (size == 0) {
            return false;
        }
        deliver(Long.MIN_VALUE);
        return true;
    }

    public void readAll() throws IOException {
        while (size > 0) {
            deliver(runnerUp());
        }
    }

    /** The time of the second feed in the heap's order. */
    private long runnerUp() {
        return size == 1 ? Long.MAX_VALUE : Math.min(heap[1].time(), heap[Math.min(2, size - 1)].time());
    }

    private void deliver(long until) throws IOException {
        StreamFeed first = heap[0];
        sink(first.deliver(until, gapHandler) ? first : heap[--size]);
    }

    private void sink(StreamFeed feed) {
        int at = 0;
        for (int child = 1; child < size; child = 2 * at + 1) {
            if (child + 1 < size && heap[child + 1].time() < heap[child].time()) {
                child++;
            }
            if (heap[child].time() >= feed.time()) {
                break;
            }
            heap[at] = heap[child];
            at = child;
        }
        heap[at] = feed;
    }
}
