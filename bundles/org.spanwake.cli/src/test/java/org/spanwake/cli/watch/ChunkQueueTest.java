package org.spanwake.cli.watch;

import static org.junit.jupiter.api.Assertions.assertEquals;

import java.nio.file.Path;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class ChunkQueueTest {
    private final ChunkQueue queue = new ChunkQueue(false);

    /** Adds chunks such as "a3": the host's fourth, of ten seconds. Those of "c" are four seconds later. */
    private void add(String... names) {
        for (String name : names) {
            long number = name.charAt(1) - '0';
            long begin = 10 * number + (name.startsWith("c") ? 4 : 0);
            queue.add(new Chunk(Path.of(name.substring(0, 1), name), number, begin, begin + 10));
        }
    }

    private static String names(List<Chunk> chunks) {
        return chunks.stream()
                .map(chunk -> chunk.folder().getFileName().toString())
                .sorted()
                .collect(Collectors.joining(" "));
    }

    private String next() {
        return names(queue.next(false));
    }

    @Test
    void aWindowWaitsForEveryHostUntilAnotherHasASecondChunk() {
        add("a0");
        assertEquals("", next());
        add("b0", "c0", "a1");
        assertEquals(List.of("a0 b0 c0", ""), List.of(next(), next()));
        add("b1", "c1");
        assertEquals("a1 b1 c1", next());
        add("a2", "b2");
        assertEquals("", next());
        add("a3");
        assertEquals("a2 b2", next());
        add("b3");
        assertEquals("a3 b3", next());
    }

    @Test
    void sessionsOfDifferentTimesComeOneAfterTheOther() {
        add("a7", "b0", "b1");
        assertEquals(
                List.of("b0", "b1", "a7"),
                Stream.generate(() -> names(queue.next(true))).limit(3).toList());
    }

    @Test
    void allButTheNewestTwoChunksOfASessionAreSkipped() {
        add("a0", "a1", "b0");
        assertEquals("", names(queue.skip()));
        add("a2", "a3");
        assertEquals("a0 a1", names(queue.skip()));
        assertEquals("b0", next());
    }
}
