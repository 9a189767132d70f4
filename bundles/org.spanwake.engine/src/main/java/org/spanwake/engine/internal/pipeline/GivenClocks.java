package org.spanwake.engine.internal.pipeline;

import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.concurrent.TimeUnit;
import java.util.function.LongUnaryOperator;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.spanwake.engine.internal.model.ClockCorrection;
import org.spanwake.engine.internal.source.TraceSource;

/**
 * The transforms that a front end applies to the times of trace folders, so that our results line up with its own.
 *
 * @param chosenByUser whether the user set them, as a synchronisation or an offset. No clock is then estimated
 */
public record GivenClocks(Map<Path, LongUnaryOperator> transforms, boolean chosenByUser) {
    static final GivenClocks NONE = new GivenClocks(Map.of(), false);

    /** For each host: the transform of its first folder, followed by its correction. */
    List<LongUnaryOperator> corrected(List<TraceSource> hosts, List<ClockCorrection> corrections) {
        return IntStream.range(0, hosts.size())
                .mapToObj(host -> {
                    LongUnaryOperator given = transforms.getOrDefault(
                            hosts.get(host).folders().get(0).path(), LongUnaryOperator.identity());
                    return corrections.get(host).changesTimes() ? given.andThen(corrections.get(host)::apply) : given;
                })
                .toList();
    }

    /** A text that differs whenever the transforms do. Each is linear, so two of its points determine it. */
    String describe() {
        long someTime = TimeUnit.DAYS.toNanos(50 * 365);
        return chosenByUser
                + new TreeMap<>(transforms)
                        .values().stream()
                                .map(to -> " " + to.applyAsLong(someTime) + " " + to.applyAsLong(2 * someTime))
                                .collect(Collectors.joining());
    }
}
