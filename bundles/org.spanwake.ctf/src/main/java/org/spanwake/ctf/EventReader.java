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
 * Reads traces in order of time: merges their streams, and passes the selected events and the gaps to their handlers.
 * Streams are decoded ahead on other threads; the handlers run on the caller's thread.
 */
public final class EventReader {
    private final Consumer<Gap> gapHandler;
    /** The unfinished streams, as a binary min-heap on the time of their next event. */
    private final StreamFeed[] heap;

    private int size;

    /**
     * Prepares to read.
     *
     * @param timeBase turns nanoseconds since the clock's zero into Unix time, in place of the offset that each trace
     *     states; it must never decrease, and any thread may call it
     * @param progress receives the size in bytes of each packet read; it may stop the reading by throwing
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
            long statedOffset = trace.metadata().clock().offsetNanos();
            LongUnaryOperator traceTimeBase = nanos -> timeBase.applyAsLong(nanos - statedOffset);
            Map<StreamClass, EventDecoders> decoders = new IdentityHashMap<>();
            for (CtfTrace.DataStream stream : trace.streams()) {
                EventDecoders classDecoders = decoders.computeIfAbsent(
                        stream.type(), type -> new EventDecoders(type, trace.layout(type), selection));
                feeds.add(new StreamFeed(
                        new StreamDecoder(trace, stream, classDecoders, traceTimeBase),
                        new Event(stream.cpu(), entries, texts),
                        progress));
            }
        }
        for (Iterator<StreamFeed> iterator = feeds.iterator(); iterator.hasNext(); ) {
            if (!iterator.next().nextBatch()) {
                iterator.remove();
            }
        }
        feeds.sort(Comparator.comparingLong(StreamFeed::time));
        heap = feeds.toArray(StreamFeed[]::new);
        size = heap.length;
    }

    /** Passes the next event or gap to its handler. Returns false when there is none. */
    public boolean step() throws IOException {
        if (size == 0) {
            return false;
        }
        deliver(Long.MIN_VALUE);
        return true;
    }

    public void readAll() throws IOException {
        while (size > 0) {
            deliver(secondEarliestTime());
        }
    }

    /** Passes on the events and gaps that are earlier than a time. */
    public void readUntil(long time) throws IOException {
        while (size > 0 && heap[0].time() < time) {
            deliver(Math.min(time, secondEarliestTime()));
        }
    }

    /** The time of the second-earliest feed. The earliest can deliver until then with no change to the heap. */
    private long secondEarliestTime() {
        return size == 1 ? Long.MAX_VALUE : Math.min(heap[1].time(), heap[Math.min(2, size - 1)].time());
    }

    private void deliver(long until) throws IOException {
        StreamFeed first = heap[0];
        siftDown(first.deliver(until, gapHandler) ? first : heap[--size]);
    }

    private void siftDown(StreamFeed feed) {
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
