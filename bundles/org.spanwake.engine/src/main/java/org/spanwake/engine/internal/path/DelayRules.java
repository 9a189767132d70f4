package org.spanwake.engine.internal.path;

import org.spanwake.engine.internal.graph.Resource;
import org.spanwake.engine.internal.graph.State;
import org.spanwake.engine.internal.model.spans.Spans;

/** Tells a piece's {@link Delay} from the links that lead to it and the state that it ends in. */
final class DelayRules {
    private DelayRules() {}

    /** All waits for a CPU are {@link Delay#CPU_WAIT} here. */
    static Delay direct(PathCursor piece) {
        Delay last = ofState(piece);
        Resource resource = piece.chain().directResource;
        if (!decides(last, resource, piece)) {
            return of(resource);
        }
        return isBehindOnThread(piece, last) ? Delay.QUEUE : last;
    }

    /** Whether nothing holds the request up but that its thread works for another. */
    static boolean isBehindOnThread(PathCursor piece, Delay last) {
        return piece.chain().directResource.kind() == Resource.Kind.NONE
                && last != Delay.THROTTLING
                && piece.isBlockedByRequest();
    }

    /** Whether the state that a path ends in says better what a wait was for than the wait's resource does. */
    static boolean decides(Delay last, Resource resource, PathCursor piece) {
        if (resource.kind() == Resource.Kind.NONE || (last == Delay.THROTTLING && !piece.chain().remote)) {
            return true;
        }
        boolean owned = piece.owner() != Spans.NONE;
        return switch (resource.kind()) {
            case THREAD -> (owned && !piece.isBlockedByRequest()) || (last != Delay.CPU && last != Delay.SLEEP);
            case STORAGE -> last == Delay.DISK;
            case DEPENDENCY ->
                switch (last) {
                    case PACKET_LOSS -> true;
                    case THROTTLING, DISK, MEMORY, DEPENDENCY, IN_FLIGHT, NETWORK -> owned;
                    default -> false;
                };
            default -> false;
        };
    }

    static Delay of(Resource resource) {
        return switch (resource.kind()) {
            case NONE -> Delay.NETWORK;
            case LOCK -> Delay.LOCK;
            case DEPENDENCY_LOCK -> Delay.DEPENDENCY_LOCK;
            case POOL -> Delay.POOL;
            case WORKER -> Delay.QUEUE;
            case DEPENDENCY -> Delay.DEPENDENCY;
            case ROUTE -> Delay.IN_FLIGHT;
            case LOST_PACKET -> Delay.PACKET_LOSS;
            case STORAGE -> Delay.DISK;
            case PAUSE -> Delay.PAUSE;
            case MEMORY -> Delay.MEMORY;
            case THREAD -> Delay.UNKNOWN;
        };
    }

    static Delay ofState(PathCursor piece) {
        State state = piece.state();
        if (state != State.THROTTLED && piece.stall() != null) {
            return Delay.MEMORY;
        }
        return switch (state) {
            case RUNNING, INTERRUPT -> Delay.CPU;
            case PREEMPTED -> Delay.CPU_WAIT;
            case THROTTLED -> Delay.THROTTLING;
            case TIMER -> Delay.SLEEP;
            case DISK -> Delay.DISK;
            case NETWORK ->
                of(piece.graph().link(piece.lane().link(piece.node())).waitsFor());
            case UNKNOWN ->
                switch (piece.whyUnknown()) {
                    case INFERRED -> Delay.OWN_TIME;
                    case LOST_EVENTS -> Delay.LOST_EVENTS;
                    default -> Delay.UNKNOWN;
                };
        };
    }
}
