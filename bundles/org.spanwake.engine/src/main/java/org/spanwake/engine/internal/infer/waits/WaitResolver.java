package org.spanwake.engine.internal.infer.waits;

/** Knows one kind of wait. To add one, implement this and give it its place in {@link LaneBuilder}. */
@FunctionalInterface
interface WaitResolver {
    /** Adds a sleep's nodes to its lane. Returns false, having added none, if the sleep is of another kind. */
    boolean link(Sleep sleep);
}
