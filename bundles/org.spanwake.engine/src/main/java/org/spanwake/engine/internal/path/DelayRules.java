package org.spanwake.engine.internal.path;

import org.spanwake.engine.internal.graph.Resource;
import org.spanwake.engine.internal.graph.State;
import org.spanwake.engine.internal.model.spans.Spans;

/** Chooses a piece's {@link Delay} from the links that lead to it and the state at their end. */
final class DelayRules {
    private DelayRules() {}

    /** The delay of the direct cause. All waits for a CPU are {@link Delay#CPU_WAIT} here. */
    static Delay direct(PathCursor cursor) {
        Delay stateDelay = ofState(cursor);
        Resource resource = cursor.chain().directResource;
        if (!stateOverrides(stateDelay, resource, cursor)) {
            return of(resource);
        }
        return isQueuedOnOwnThread(cursor, stateDelay) ? Delay.QUEUE : stateDelay;
    }

    /** Whether the request waits for no resource, but its thread is working for another request. */
    static boolean isQueuedOnOwnThread(PathCursor cursor, Delay stateDelay) {
        return cursor.chain().directResource.kind() == Resource.Kind.NONE
                && stateDelay != Delay.THROTTLING
                && cursor.isBlockedByRequest();
    }

    /** Whether the state at the end of the links is a better cause than the resource that was waited for. */
    static boolean stateOverrides(Delay stateDelay, Resource resource, PathCursor cursor) {
        if (resource.kind() == Resource.Kind.NONE || (stateDelay == Delay.THROTTLING && !cursor.chain().remote)) {
            return true;
        }
        boolean hasOwner = cursor.owner() != Spans.NONE;
        return switch (resource.kind()) {
            case THREAD ->
                (hasOwner && !cursor.isBlockedByRequest()) || (stateDelay != Delay.CPU && stateDelay != Delay.SLEEP);
            case STORAGE -> stateDelay == Delay.DISK;
            case DEPENDENCY ->
                switch (stateDelay) {
                    case PACKET_LOSS -> true;
                    case THROTTLING, DISK, MEMORY, DEPENDENCY, IN_FLIGHT, NETWORK -> hasOwner;
                    default -> false;
                };
            default -> false;
        };
    }

    static Delay of(Resource resource) {
        return switch (resource.kind()) {
            case NONE -> Delay.NETWORK;
            case LOCK -> Delay.LOCK;
            case RUNTIME_LOCK -> Delay.RUNTIME_LOCK;
            case DEPENDENCY_LOCK -> Delay.DEPENDENCY_LOCK;
            case POOL -> Delay.POOL;
            case WORKER -> Delay.QUEUE;
            case CARRIER -> Delay.CARRIER;
            case PINNED_CARRIER -> Delay.PINNED_CARRIER;
            case DEPENDENCY -> Delay.DEPENDENCY;
            case ROUTE -> Delay.IN_FLIGHT;
            case LOST_PACKET -> Delay.PACKET_LOSS;
            case STORAGE -> Delay.DISK;
            case PAUSE -> Delay.PAUSE;
            case MEMORY -> Delay.MEMORY;
            case THREAD -> Delay.THREAD;
        };
    }

    static Delay ofState(PathCursor cursor) {
        State state = cursor.state();
        if (state != State.THROTTLED && cursor.stall() != null) {
            return Delay.MEMORY;
        }
        return switch (state) {
            case RUNNING, INTERRUPT -> Delay.CPU;
            case PREEMPTED -> Delay.CPU_WAIT;
            case THROTTLED -> Delay.THROTTLING;
            case TIMER -> Delay.SLEEP;
            case DISK -> Delay.DISK;
            case NETWORK ->
                of(cursor.graph().link(cursor.lane().link(cursor.node())).waitsFor());
            case UNKNOWN ->
                switch (cursor.whyUnknown()) {
                    case INFERRED -> Delay.OWN_TIME;
                    case LOST_EVENTS -> Delay.LOST_EVENTS;
                    default -> Delay.UNKNOWN;
                };
        };
    }
}
