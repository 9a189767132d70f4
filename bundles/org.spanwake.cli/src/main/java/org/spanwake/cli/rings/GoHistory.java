package org.spanwake.cli.rings;

import java.nio.ByteBuffer;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * Keeps the newest generations of Go's execution traces in bounded memory, for a snapshot or a chunk. A trace's header
 * and any of its generations in a row make a trace again. Not thread-safe.
 */
final class GoHistory {
    /** The first byte of a batch that goes on with its generation's number. */
    private static final int EVENT_BATCH = 1;

    /** What a piece or a generation takes in the heap, apart from its bytes. */
    private static final int OVERHEAD = 128;

    private static final class Generation {
        final KeptRun run;
        final long number;
        final List<ByteBuffer> pieces = new ArrayList<>();
        long bytes;
        boolean gone;

        Generation(KeptRun run, long number) {
            this.run = run;
            this.number = number;
        }
    }

    private final long maxBytes;
    private final Deque<Generation> generations = new ArrayDeque<>();
    private long bytes;

    GoHistory(long maxBytes) {
        this.maxBytes = maxBytes;
    }

    GoTraces.Run begin(int number, String name) {
        return new KeptRun(number, name);
    }

    /** Removes what is kept of the runs with numbers below a limit, and gives the content of each by its name. */
    Map<String, List<ByteBuffer>> takeRuns(int limit) {
        return take(generation -> generation.run.number < limit);
    }

    /** The same for all generations but those that are still arriving. */
    Map<String, List<ByteBuffer>> takeComplete() {
        return take(generation -> generation != generation.run.current);
    }

    private Map<String, List<ByteBuffer>> take(Predicate<Generation> wanted) {
        Map<String, List<ByteBuffer>> files = new LinkedHashMap<>();
        for (Generation generation : generations) {
            KeptRun run = generation.run;
            if (wanted.test(generation)) {
                files.computeIfAbsent(run.name, name -> new ArrayList<>(List.of(run.header.duplicate())))
                        .addAll(generation.pieces);
                forget(generation);
            }
        }
        generations.removeIf(generation -> generation.gone);
        return files;
    }

    private void forget(Generation generation) {
        bytes -= generation.bytes;
        generation.pieces.clear();
        generation.gone = true;
    }

    private final class KeptRun implements GoTraces.Run {
        final int number;
        final String name;
        ByteBuffer header = ByteBuffer.allocate(0);
        private @Nullable Generation current;

        KeptRun(int number, String name) {
            this.number = number;
            this.name = name;
        }

        @Override
        public void add(ByteBuffer piece, boolean startsBatch) {
            ByteBuffer copy = ByteBuffer.allocate(piece.remaining()).put(piece).flip();
            if (!header.hasRemaining()) {
                header = copy;
                return;
            }
            long named = startsBatch ? generationOf(copy) : 0;
            if (named != 0 && (current == null || current.number != named)) {
                current = new Generation(this, named);
                generations.add(current);
            }
            if (current != null && !current.gone) {
                current.pieces.add(copy);
                current.bytes += OVERHEAD + copy.remaining();
                bytes += OVERHEAD + copy.remaining();
            }
            while (bytes > maxBytes) {
                forget(generations.remove());
            }
        }

        @Override
        public void close() {
            current = null;
        }
    }

    /** The number in a batch's head, or 0 for a batch that belongs with the one before it. */
    private static long generationOf(ByteBuffer batch) {
        long number = 0;
        for (int at = 1; at < Math.min(10, batch.limit()) && batch.get(0) == EVENT_BATCH; at++) {
            number |= (batch.get(at) & 0x7FL) << 7 * (at - 1);
            if (batch.get(at) >= 0) {
                break;
            }
        }
        return number;
    }
}
