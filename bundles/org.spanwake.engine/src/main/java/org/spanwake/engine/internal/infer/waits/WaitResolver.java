package org.spanwake.engine.internal.infer.waits;

/** Recognises one kind of wait and links it. To add a kind, implement this and list it in {@link LaneBuilder}. */
@FunctionalInterface
interface WaitResolver {
    /** Adds a sleep's nodes to its lane. Returns false, having added none, if the sleep is of another kind. */
    boolean link(Sleep sleep);
}
