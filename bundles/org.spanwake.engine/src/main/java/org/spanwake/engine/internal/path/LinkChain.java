package org.spanwake.engine.internal.path;

import org.spanwake.engine.internal.graph.Lane;
import org.spanwake.engine.internal.graph.Link;
import org.spanwake.engine.internal.graph.Resource;
import org.spanwake.engine.internal.graph.Wait;
import org.spanwake.engine.internal.model.spans.Spans;

/**
 * Summarises the links that a {@link PathCursor} followed to one level of its stack, so that no piece has to search
 * them. The first resource that is waited for is the direct cause, and the next is the underlying cause. The holder of
 * the first stays the holder while it waits for something else.
 */
final class LinkChain {
    static final int NO_HOLDER = -1;

    // The direct cause and the underlying cause, each with the number of the link that waits for it.
    Resource directResource = Resource.NONE;
    int directLink;
    Resource underlyingResource = Resource.NONE;
    int underlyingLink;

    /** The stack level of the lane that holds the direct resource. */
    int holderLevel = NO_HOLDER;

    /** Whether this level is the holder itself. */
    private boolean atHolder;

    /** Whether the path has gone into another server since the direct cause. */
    boolean remote;

    /** Whether a thread with a span waits, through threads with none, for this level. Kept only inside a server. */
    private boolean forSpan;

    /** The kind of the last pause that the path has passed through, or the empty string. */
    String pause = "";

    /** Whether some link is {@link Link#uncertain}. */
    boolean uncertain;

    /** The last hop that is not a wait for a lock, or 0. */
    int lastNonLockHop;

    /** Empties the chain, for a level that no wait leads to. */
    void reset() {
        directResource = Resource.NONE;
        underlyingResource = Resource.NONE;
        holderLevel = NO_HOLDER;
        atHolder = false;
        remote = false;
        forSpan = false;
        pause = "";
        uncertain = false;
        lastNonLockHop = 0;
    }

    /** Makes this the chain of {@code from}, extended by the link that leads to {@code to} at a time. */
    void follow(LaneStack.Frame from, LaneStack.Frame to, long time, Link link, int level, int hop) {
        updateCauses(from, time, to.link, link.waitsFor(), level);
        LinkChain outer = from.chain;
        boolean forLock = link.kind() == Wait.LOCK;
        pause = link.kind() == Wait.PAUSE ? link.detail() : outer.pause;
        uncertain = outer.uncertain || link.uncertain();
        lastNonLockHop = forLock ? outer.lastNonLockHop : hop;
    }

    private void updateCauses(LaneStack.Frame from, long time, int link, Resource resource, int level) {
        LinkChain outer = from.chain;
        directLink = outer.directLink;
        underlyingLink = outer.underlyingLink;
        directResource = outer.directResource;
        underlyingResource = outer.underlyingResource;
        holderLevel = outer.holderLevel;
        atHolder = outer.atHolder && link == Lane.NO_WAIT;
        remote = outer.remote || resource.kind() == Resource.Kind.DEPENDENCY;
        boolean inServer = directResource.kind() == Resource.Kind.DEPENDENCY
                || underlyingResource.kind() == Resource.Kind.DEPENDENCY;
        boolean ofSpan = inServer && (outer.forSpan || (from.lane.isThread() && from.lane.ownerAt(time) != Spans.NONE));
        forSpan = ofSpan && (resource.kind() == Resource.Kind.NONE || resource.kind() == Resource.Kind.THREAD);
        if (resource.kind() == Resource.Kind.NONE) {
            return;
        } else if (outer.isHolderWaitingFor(resource)) {
            setHolder(level);
        } else if (outer.isSuperseded(directResource, resource, ofSpan)) {
            directLink = link;
            directResource = resource;
            remote = resource.kind() == Resource.Kind.DEPENDENCY || resource.kind() == Resource.Kind.DEPENDENCY_LOCK;
            setHolder(resource.kind().isHeld() ? level : NO_HOLDER);
        } else if (resource.kind() != Resource.Kind.THREAD
                && outer.isSuperseded(underlyingResource, resource, ofSpan)) {
            underlyingLink = link;
            underlyingResource = resource;
        }
    }

    private void setHolder(int level) {
        holderLevel = level;
        atHolder = level != NO_HOLDER;
        underlyingResource = Resource.NONE;
    }

    /** Whether the supposed holder is itself waiting for the resource, so that the real holder is further on. */
    boolean isHolderWaitingFor(Resource resource) {
        return switch (resource.kind()) {
            case LOCK, RUNTIME_LOCK, POOL -> atHolder && resource.equals(directResource);
            case DEPENDENCY_LOCK -> resource.equals(directResource);
            default -> false;
        };
    }

    /** Whether a later wait in the chain is a better cause than an earlier one. */
    private boolean isSuperseded(Resource earlier, Resource later, boolean ofSpan) {
        return switch (earlier.kind()) {
            case NONE, THREAD -> true;
            // A callee with spans is part of the request, and its waits are the request's. So are those of the threads
            // that work for it, such as the reader of its connections.
            case DEPENDENCY ->
                later.kind() == Resource.Kind.DEPENDENCY_LOCK || (later.kind() != Resource.Kind.THREAD && ofSpan);
            // A pause stops the waiter too, whoever has the lock.
            default -> later.kind() == Resource.Kind.PAUSE && !remote;
        };
    }
}
