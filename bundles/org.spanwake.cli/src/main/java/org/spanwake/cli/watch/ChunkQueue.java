package org.spanwake.cli.watch;

import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * Decides which chunks make the next window. With several sessions, such as those of several hosts, it waits until each
 * has a chunk for the window, unless another has a second one by then.
 */
final class ChunkQueue {
    /** With more chunks of one session waiting, the analysis has fallen behind. */
    static final int MOST_WAITING = 2;

    private final List<Chunk> waiting = new ArrayList<>();

    /** The sessions that had a chunk in the last window. Null at first, if there may be several. */
    private @Nullable Set<Path> expected;

    ChunkQueue(boolean oneSession) {
        expected = oneSession ? Set.of() : null;
    }

    void add(Chunk chunk) {
        waiting.add(chunk);
    }

    boolean isEmpty() {
        return waiting.isEmpty();
    }

    /** Removes and returns the chunks that the analysis is too far behind for. */
    List<Chunk> skip() {
        List<Chunk> skipped = bySession().values().stream()
                .flatMap(chunks -> chunks.stream().limit(Math.max(0, chunks.size() - MOST_WAITING)))
                .toList();
        waiting.removeAll(new HashSet<>(skipped));
        return skipped;
    }

    /** Removes and returns the chunks of the next window, or none if it must wait. {@code noMore} ends all waiting. */
    List<Chunk> next(boolean noMore) {
        Map<Path, List<Chunk>> sessions = bySession();
        boolean ready = noMore
                || (expected != null && sessions.keySet().containsAll(expected))
                || sessions.values().stream().anyMatch(chunks -> chunks.size() >= MOST_WAITING);
        if (!ready || waiting.isEmpty()) {
            return List.of();
        }
        long earliestEnd = waiting.stream().mapToLong(Chunk::end).min().orElseThrow();
        List<Chunk> next = sessions.values().stream()
                .map(chunks -> chunks.get(0))
                .filter(chunk -> chunk.begin() + chunk.length() / 2 <= earliestEnd)
                .toList();
        // A stream that a tracer never closed can make a session's times go back.
        next = next.isEmpty() ? List.of(waiting.get(0)) : next;
        waiting.removeAll(next);
        expected = next.stream().map(Chunk::session).collect(Collectors.toSet());
        return next;
    }

    private Map<Path, List<Chunk>> bySession() {
        return waiting.stream().collect(Collectors.groupingBy(Chunk::session, LinkedHashMap::new, Collectors.toList()));
    }
}
