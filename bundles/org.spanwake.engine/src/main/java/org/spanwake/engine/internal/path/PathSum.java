package org.spanwake.engine.internal.path;

/**
 * A total that is added up along a path. To add a kind of total, implement this and give it to a {@link
 * PathAggregator}.
 *
 * <p>All who queue for a lock, a connection, a worker or a carrier have the same path while they wait. The aggregator
 * adds such a stretch up once, in a sum of its own, and gives that shared sum to each waiter's.
 */
public interface PathSum<S extends PathSum<S>> {
    /** Adds the cursor's current piece. For a shared sum, {@link PathCursor#isShared} is true. */
    void add(PathCursor cursor);

    /** Adds one shared sum to another, or else two parts of a path if {@link #isSameForWholeTrace}. */
    void addAll(S other);

    /** Adds a shared sum to a span's own. The cursor is inside the wait, which is its hop {@code hop}. */
    void addShared(S shared, PathCursor cursor, int hop);

    /** False if it does not matter which descendant of a child with no kernel data owns a piece of an inferred path. */
    default boolean needsEveryInferredSpan() {
        return true;
    }

    /**
     * True if a stretch of one thread has the same sum on the path of any span of a trace. Nested spans then share it.
     */
    default boolean isSameForWholeTrace() {
        return false;
    }

    /** False if this shared sum holds something that differs between waiters. The stretch is then walked for each. */
    default boolean canBeShared() {
        return true;
    }
}
