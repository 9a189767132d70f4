package org.spanwake.engine.internal.path;

/** A kind of delay with its culprit and a detail. {@link Delay} says what those are; either may be empty. */
public record Reason(Delay delay, String culprit, String detail) {
    /** What someone did who was delayed in this way, as in "while it waited for postgres". */
    public String phrase() {
        return switch (delay) {
            case CPU -> "computed";
            case CPU_WAIT, CPU_QUEUE -> "waited for a CPU";
            case NEIGHBOUR -> "waited for a CPU that " + culprit + " had";
            case THROTTLING -> "was throttled by a CPU limit";
            case LOCK -> "waited for a lock";
            case DEPENDENCY_LOCK -> "waited for a lock in " + culprit;
            case POOL -> "waited for a connection to " + culprit;
            case QUEUE -> "waited for a worker thread";
            case DEPENDENCY -> "waited for " + (culprit.isEmpty() ? "an unidentified peer" : culprit);
            case DISK -> "waited for " + (culprit.isEmpty() ? "a disk" : "disk " + culprit);
            case IN_FLIGHT, NETWORK -> "waited for the network";
            case PACKET_LOSS -> "waited for lost packets to be sent again";
            case PAUSE -> "was in a stop-the-world pause";
            case MEMORY -> "waited for memory";
            case SLEEP -> "slept";
            case OWN_TIME, LOST_EVENTS, UNKNOWN -> "did something that cannot be told";
        };
    }
}
