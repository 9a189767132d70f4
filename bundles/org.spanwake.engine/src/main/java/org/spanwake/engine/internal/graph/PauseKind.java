package org.spanwake.engine.internal.graph;

/** How a JVM held a thread. The description is the detail of a {@link Wait#PAUSE} link. */
public enum PauseKind {
    /** All threads were stopped. */
    SAFEPOINT("stop-the-world pause"),
    /** This thread waited for a concurrent collector, usually for it to free memory. */
    STALL("collector stall");

    private final String description;

    PauseKind(String description) {
        this.description = description;
    }

    public String description() {
        return description;
    }
}
