package org.spanwake.engine.internal.path;

import org.spanwake.engine.internal.graph.Lane;
import org.spanwake.engine.internal.store.Row;

/** One cause of delay: its kind, its culprit and a detail. {@link Delay} explains the two, which may be empty. */
public record Reason(Delay delay, String culprit, String detail) {
    /** The detail of throttling that probes on the kernel measured. */
    public static final String MEASURED = "measured";

    /** This reason as a verb phrase, such as "waited for postgres". */
    public String phrase() {
        return switch (delay) {
            case CPU -> "computed";
            case CPU_WAIT, CPU_QUEUE, UNCLEAR_CPU_WAIT -> "waited for a CPU";
            case NEIGHBOUR -> "waited for a CPU that " + culprit + " had";
            case THROTTLING -> "was throttled by a CPU limit";
            case LOCK -> "waited for a lock";
            case RUNTIME_LOCK -> "waited for " + culprit;
            case DEPENDENCY_LOCK -> "waited inside " + culprit;
            case POOL -> "waited for a connection to " + culprit;
            case QUEUE -> detail.equals(Lane.EVENT_LOOP) ? "waited for an event loop" : "waited for a worker thread";
            case CARRIER, PINNED_CARRIER -> "waited for a " + detail;
            case DEPENDENCY -> "waited for " + (culprit.isEmpty() ? "an unidentified peer" : culprit);
            case DISK -> "waited for " + (culprit.isEmpty() ? "a disk" : "disk " + culprit);
            case IN_FLIGHT, NETWORK -> "waited for the network";
            case PACKET_LOSS -> "waited for lost packets to be sent again";
            case PAUSE -> "was in a " + detail;
            case MEMORY -> "waited for memory";
            case THREAD -> "waited for the thread " + culprit;
            case SLEEP -> "slept";
            case OWN_TIME, LOST_EVENTS, UNKNOWN -> "did something that cannot be told";
        };
    }

    void save(Row row) {
        row.put("delay", delay.name()).put("culprit", culprit).put("detail", detail);
    }

    static Reason load(Row row) {
        return new Reason(Delay.valueOf(row.text("delay")), row.text("culprit"), row.text("detail"));
    }
}
