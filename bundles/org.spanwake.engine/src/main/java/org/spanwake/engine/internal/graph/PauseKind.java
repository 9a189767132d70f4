package org.spanwake.engine.internal.graph;

/** How a runtime held a thread. The description is the detail of a {@link Wait#PAUSE} link. */
public enum PauseKind {
    /** All threads were stopped. */
    SAFEPOINT("stop-the-world pause"),
    /** This thread waited for a concurrent collector, usually for it to free memory. */
    STALL("collector stall"),
    /** Go's runtime had stopped all goroutines. */
    GO_STOP("stop-the-world pause of Go"),
    /** This goroutine had to work for Go's collector, or to wait for it. */
    GO_ASSIST("collector assist");

    private final String description;

    PauseKind(String description) {
        this.description = description;
    }

    public String description() {
        return description;
    }
}
