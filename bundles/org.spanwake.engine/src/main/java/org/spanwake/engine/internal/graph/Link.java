package org.spanwake.engine.internal.graph;

import org.spanwake.engine.internal.store.Row;

/**
 * Describes a wait that takes a path from one lane to another: its kind, and what was waited for.
 *
 * @param resource as outputs show it: a futex's address, a peer's address or a file; empty if there is none
 * @param uncertain for a lock, that the target is only the likeliest holder; for a queue, that the task may not have
 *     been ready for all of the wait
 * @param detail for a dependency, the name of the span that called it; for memory or a pause, its kind; else empty
 */
public record Link(Wait kind, String resource, boolean uncertain, Resource waitsFor, String detail) {
    public Link(Wait kind, String resource, boolean uncertain, Resource waitsFor) {
        this(kind, resource, uncertain, waitsFor, "");
    }

    public Link(Wait kind, String resource, Resource waitsFor) {
        this(kind, resource, false, waitsFor);
    }

    /** A link that only passes the request's own work on, and so waits for no resource. */
    public Link(Wait kind, String resource) {
        this(kind, resource, Resource.NONE);
    }

    public Link waitingFor(Resource other) {
        return new Link(kind, resource, uncertain, other, detail);
    }

    void save(Row row) {
        row.put("kind", kind.name()).put("resource", resource);
        row.put("uncertain", uncertain).put("detail", detail);
        row.put("waits_for_kind", waitsFor.kind().name()).put("waits_for", waitsFor.name());
    }

    static Link load(Row row) {
        Resource waitsFor = new Resource(Resource.Kind.valueOf(row.text("waits_for_kind")), row.text("waits_for"));
        Wait kind = Wait.valueOf(row.text("kind"));
        return new Link(kind, row.text("resource"), row.flag("uncertain"), waitsFor, row.text("detail"));
    }
}
