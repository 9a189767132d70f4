package org.spanwake.engine.internal.compare;

import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.stream.Stream;
import org.spanwake.engine.internal.graph.State;
import org.spanwake.engine.internal.graph.Wait;
import org.spanwake.engine.internal.text.Words;

/**
 * What a comparison needs of one operation.
 *
 * @param percentiles the durations at {@link #PERCENTILES}, by those names
 * @param causes the time of a request by cause, without the causes that took none
 * @param estimated whether it is from a summary that stated neither deviations nor waits
 */
public record Profile(
        String service,
        String operation,
        long count,
        Map<String, Long> percentiles,
        Spread latency,
        Map<String, Spread> causes,
        boolean estimated) {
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
                    Wait.ALL.stream().map(wait -> "wait_" + Words.id(wait)),
                    Stream.of(QUEUED_BEFORE))
            .flatMap(Function.identity())
            .toList();

    public String label() {
        return service + " " + operation;
    }

    /** The mean, or one of the percentiles. */
    public long figure(String name) {
        return percentiles.getOrDefault(name, latency.mean());
    }
}
