package org.spanwake.engine.internal.analysis.syscalls;

import org.spanwake.engine.internal.analysis.summary.LatencyBands;
import org.spanwake.engine.internal.analysis.summary.Operation;

/**
 * The time that the critical paths of one operation's requests spend in one pattern of I/O.
 *
 * @param slow the part of that time in the operation's slow requests
 * @param typical the part in its typical requests
 * @param requests how many of its requests spend any time in the pattern
 * @param latency the sum of the durations of those requests
 */
public record PatternCost(Operation operation, long nanos, long slow, long typical, long requests, long latency) {
    /** The cost to the one request that has a rank in its operation. */
    static PatternCost of(Operation operation, int rank, long nanos) {
        LatencyBands bands = new LatencyBands(operation.durations().size());
        long slow = bands.isSlow(rank) ? nanos : 0;
        long typical = bands.isTypical(rank) ? nanos : 0;
        return new PatternCost(
                operation, nanos, slow, typical, 1, operation.durations().get(rank));
    }

    PatternCost plus(PatternCost other) {
        return new PatternCost(
                operation,
                nanos + other.nanos,
                slow + other.slow,
                typical + other.typical,
                requests + other.requests,
                latency + other.latency);
    }

    /** How many of the operation's requests spend no time in the pattern. */
    public long otherRequests() {
        return operation.all().requests() - requests;
    }

    /** The mean duration of those. There must be some. */
    public long meanLatencyOfOthers() {
        return (operation.all().nanos() - latency) / otherRequests();
    }
}
