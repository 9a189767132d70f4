package org.spanwake.engine.internal.analysis.compare;

import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.stream.Stream;
import org.spanwake.engine.internal.graph.State;
import org.spanwake.engine.internal.graph.Wait;
import org.spanwake.engine.internal.path.Cause;
import org.spanwake.engine.internal.text.Words;

/**
 * The statistics of one operation that a comparison needs.
 *
 * @param percentiles the durations at {@link #PERCENTILES}, by those names
 * @param causes the time of a request by cause, without the causes that took none
 * @param estimated whether it is from a summary that stated neither deviations nor waits
 * @param typed whether it states the time of each {@link Cause}, which the first release did not
 */
public record OperationProfile(
        String service,
        String operation,
        long count,
        Map<String, Long> percentiles,
        MeanAndDeviation latency,
        Map<String, MeanAndDeviation> causes,
        boolean estimated,
        boolean typed) {
    public static final List<String> PERCENTILES = List.of("p50", "p95", "p99", "max");

    static final String OTHER_REQUEST = "other_request";
    static final String QUEUED_BEFORE = "queued_before";
    static final String SPAN_PREFIX = "span:";

    /** The causes that every saved summary states. */
    static final List<String> BASIC_CAUSES = Stream.concat(State.ALL.stream().map(Words::id), Stream.of(OTHER_REQUEST))
            .toList();

    /** All causes but the own times of spans. */
    public static final List<String> CAUSES = Stream.of(
                    BASIC_CAUSES.stream(),
                    Wait.ALL.stream().map(Wait::key),
                    Stream.of(QUEUED_BEFORE),
                    Cause.ALL.stream().map(Cause::key))
            .flatMap(Function.identity())
            .toList();

    /** Whether a cause is a {@link Cause}, and not a state, a wait or a span. */
    public static boolean isTyped(String cause) {
        return Cause.ALL.stream().anyMatch(one -> one.key().equals(cause));
    }

    /** Whether the time of a cause is known. If so, a cause that is not listed took no time. */
    boolean knows(String cause) {
        return estimated ? BASIC_CAUSES.contains(cause) : typed || !isTyped(cause);
    }

    MeanAndDeviation timeIn(String cause) {
        return causes.getOrDefault(cause, MeanAndDeviation.NONE);
    }

    public String label() {
        return service + " " + operation;
    }

    /** The mean, or one of the percentiles. */
    public long figure(String name) {
        return percentiles.getOrDefault(name, latency.mean());
    }
}
