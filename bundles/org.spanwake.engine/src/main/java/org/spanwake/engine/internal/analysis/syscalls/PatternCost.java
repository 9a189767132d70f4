package org.spanwake.engine.internal.analysis.syscalls;

import java.util.LinkedHashMap;
import java.util.Map;
import java.util.function.ToLongFunction;
import org.spanwake.engine.internal.analysis.summary.LatencyBands;
import org.spanwake.engine.internal.analysis.summary.Operation;
import org.spanwake.engine.internal.analysis.summary.WorstRequests;

/** The time that the critical paths of requests spend in one pattern of I/O. */
public final class PatternCost {
    /**
     * The part of that time in one operation.
     *
     * @param slow the time in the operation's slow requests
     * @param typical the time in its typical requests
     * @param requests how many of its requests spend any time in the pattern
     * @param latency the sum of the durations of those requests
     */
    public record Part(long nanos, long slow, long typical, long requests, long latency) {
        Part plus(Part other) {
            return new Part(
                    nanos + other.nanos,
                    slow + other.slow,
                    typical + other.typical,
                    requests + other.requests,
                    latency + other.latency);
        }
    }

    public final Map<Operation, Part> parts = new LinkedHashMap<>();
    public final WorstRequests worst = new WorstRequests();

    void add(Operation operation, int rank, int request, long nanos) {
        LatencyBands bands = new LatencyBands(operation.durations().size());
        parts.merge(
                operation,
                new Part(
                        nanos,
                        bands.isSlow(rank) ? nanos : 0,
                        bands.isTypical(rank) ? nanos : 0,
                        1,
                        operation.durations().get(rank)),
                Part::plus);
        worst.offer(request, nanos);
    }

    public long sum(ToLongFunction<Part> amount) {
        return parts.values().stream().mapToLong(amount).sum();
    }
}
