package org.spanwake.engine.internal.graph;

import org.spanwake.engine.internal.store.Row;

/**
 * What a wait link stands for.
 *
 * @param resource as outputs show it: a futex's address, a peer's address or a file; empty if there is none
 * @param uncertain whether the thread that it leads to is the likeliest holder of a lock, not a proven one; or, for a
 *     queue, whether the task may not have been ready for all of the wait
 * @param detail for a dependency, the name of the span that called it; for memory, the kind of stall; else empty
 */
public record Link(Wait kind, String resource, boolean uncertain, Resource waitsFor, String detail) {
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

    void save(Row row) {
        row.put("kind", kind.name())
                .put("resource", resource)
                .put("uncertain", uncertain)
                .put("detail", detail);
        row.put("waits_for_kind", waitsFor.kind().name()).put("waits_for", waitsFor.name());
    }

    static Link load(Row row) {
        Resource waitsFor = new Resource(Resource.Kind.valueOf(row.text("waits_for_kind")), row.text("waits_for"));
        return new Link(
                Wait.valueOf(row.text("kind")),
                row.text("resource"),
                row.flag("uncertain"),
                waitsFor,
                row.text("detail"));
    }
}
