package org.spanwake.engine.internal.graph;

import java.io.Serializable;

/**
 * What a wait link stands for.
 *
 * @param resource as outputs show it: a futex's address, a peer's address or a file; empty if there is none
 * @param uncertain whether the thread that it leads to is the likeliest holder of a lock, not a proven one; or, for a
 *     queue, whether the task may not have been ready for all of the wait
 * @param detail for a dependency, the name of the span that called it; for memory, the kind of stall; else empty
 */
public record Link(Wait kind, String resource, boolean uncertain, Resource waitsFor, String detail)
        implements Serializable {
    public Link(Wait kind, String resource, boolean uncertain, Resource waitsFor) {
        this(kind, resource, uncertain, waitsFor, "");
    }

    public Link(Wait kind, String resource, Resource waitsFor) {
        this(kind, resource, false, waitsFor);
    }

    /** One that only passes the request's own work on. */
    public Link(Wait kind, String resource) {
        this(kind, resource, Resource.NONE);
    }
}
