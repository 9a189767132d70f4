package org.spanwake.ctf;

import static java.util.Objects.requireNonNull;

import java.io.IOException;
import java.io.InterruptedIOException;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ForkJoinPool;
import java.util.concurrent.FutureTask;
import java.util.function.Consumer;
import java.util.function.LongConsumer;
import org.spanwake.ctf.decode.DecodedEvents;
import org.spanwake.ctf.decode.Slots;

/**
 * A cursor over one stream's events and gaps, for {@link EventReader} to merge. While one batch is delivered, the next
 * is decoded on another thread.
 */
final class StreamFeed {
    private final StreamDecoder decoder;
    private final LongConsumer progress;
    private final Event event;
    private Batch batch = new Batch();
    private FutureTask<Batch> pendingBatch;
    private int index;

    private long time;

    StreamFeed(StreamDecoder decoder, Event event, LongConsumer progress) {
        this.decoder = decoder;
        this.event = event;
        this.progress = progress;
        pendingBatch = decodeInto(new Batch());
    }

    private FutureTask<Batch> decodeInto(Batch empty) {
        FutureTask<Batch> task = new FutureTask<>(() -> decoder.fill(empty));
        if (ForkJoinPool.getCommonPoolParallelism() > 0 && Runtime.getRuntime().availableProcessors() > 1) {
            ForkJoinPool.commonPool().execute(task);
        }
        return task;
    }

    /** The time of the next event or gap to deliver. */
    long time() {
        return time;
    }

    /**
     * Delivers the next event or gap, and those after it in the batch that are earlier than {@code until}. Returns
     * false at the end of the stream.
     */
    boolean deliver(long until, Consumer<Gap> gapHandler) throws IOException {
        long[] words = batch.events.words;
        int size = batch.events.size;
        int at = index;
        do {
            int entry = (int) (words[at + 1] >> Integer.SIZE);
            int slots = (int) words[at + 1];
            int first = at + DecodedEvents.HEAD_WORDS + Slots.presenceWords(slots);
            if (entry == Batch.GAP) {
                gapHandler.accept(batch.gaps.remove());
            } else {
                event.handle(entry, words[at], first);
            }
            at = first + slots;
        } while (at < size && words[at] < until);
        if (at == size) {
            return nextBatch();
        }
        index = at;
        time = words[at];
        return true;
    }

    /** Moves to the next batch that is not empty. Returns false at the end of the stream. */
    boolean nextBatch() throws IOException {
        Batch recycled = batch;
        do {
            batch = await();
            progress.accept(batch.bytes);
            if (batch.isEmpty() && batch.bytes == 0) {
                return false;
            }
            pendingBatch = decodeInto(recycled);
            recycled = batch;
        } while (batch.isEmpty());
        index = 0;
        time = batch.events.words[0];
        event.load(batch);
        return true;
    }

    private Batch await() throws IOException {
        // Decodes the batch on this thread, unless another thread has already begun to.
        pendingBatch.run();
        try {
            return pendingBatch.get();
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw new InterruptedIOException("the reading was interrupted");
        } catch (ExecutionException e) {
            if (e.getCause() instanceof IOException failure) {
                throw failure;
            } else if (e.getCause() instanceof Error error) {
                throw error;
            }
            throw (RuntimeException) requireNonNull(e.getCause());
        }
    }
}
