package org.spanwake.engine.internal.path;

import org.spanwake.engine.internal.graph.Lane;
import org.spanwake.engine.internal.graph.Resource;
import org.spanwake.engine.internal.model.spans.Spans;

/**
 * What the links down to one level of a walk say of the cause. The first resource that is waited for is the direct
 * cause, and whoever has it stays named while it waits for something else.
 */
final class CauseChain {
    static final int NO_HOLDER = -1;

    /** The links to the direct cause and to the one beneath it, as numbers and as what they wait for. */
    int direct;

    int beneath;
    Resource directResource = Resource.NONE;
    Resource beneathResource = Resource.NONE;

    /** The level of the holder's lane. */
    int holder = NO_HOLDER;

    /** Whether this level is the holder itself. */
    boolean atHolder;

    /** Whether the path has gone into another server since the direct cause. */
    boolean remote;

    void begin() {
        directResource = Resource.NONE;
        beneathResource = Resource.NONE;
        holder = NO_HOLDER;
        atHolder = false;
        remote = false;
    }

    /** Follows a link that leaves a frame at a time. */
    void follow(CursorFrame from, long time, int link, Resource resource, int level) {
        CauseChain outer = from.chain;
        direct = outer.direct;
        beneath = outer.beneath;
        directResource = outer.directResource;
        beneathResource = outer.beneathResource;
        holder = outer.holder;
        atHolder = outer.atHolder && link == Lane.NO_WAIT;
        remote = outer.remote || resource.kind() == Resource.Kind.DEPENDENCY;
        if (resource.kind() == Resource.Kind.NONE) {
            return;
        } else if (outer.passesOn(resource)) {
            hold(level);
        } else if (outer.givesWay(directResource, resource, from, time)) {
            direct = link;
            directResource = resource;
            remote = resource.kind() == Resource.Kind.DEPENDENCY || resource.kind() == Resource.Kind.DEPENDENCY_LOCK;
            hold(resource.kind().isHeld() ? level : NO_HOLDER);
        } else if (resource.kind() != Resource.Kind.THREAD && outer.givesWay(beneathResource, resource, from, time)) {
            beneath = link;
            beneathResource = resource;
        }
    }

    private void hold(int level) {
        holder = level;
        atHolder = level != NO_HOLDER;
        beneathResource = Resource.NONE;
    }

    /** Whether the supposed holder is itself waiting for the resource. */
    boolean passesOn(Resource resource) {
        return switch (resource.kind()) {
            case LOCK, POOL -> atHolder && resource.equals(directResource);
            case DEPENDENCY_LOCK -> resource.equals(directResource);
            default -> false;
        };
    }

    /** Whether a wait further down says better what an earlier one was for. */
    private boolean givesWay(Resource earlier, Resource later, CursorFrame from, long time) {
        return switch (earlier.kind()) {
            case NONE, THREAD -> true;
            // A callee with spans is part of the request, and its waits are the request's.
            case DEPENDENCY ->
                later.kind() == Resource.Kind.DEPENDENCY_LOCK
                        || (later.kind() != Resource.Kind.THREAD
                                && from.lane.isThread()
                                && from.lane.owners().valueAt(time) != Spans.NONE);
            // A pause stops the waiter too, whoever has the lock.
            default -> later.kind() == Resource.Kind.PAUSE && !remote;
        };
    }
}
