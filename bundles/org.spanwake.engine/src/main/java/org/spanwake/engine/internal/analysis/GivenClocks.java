package org.spanwake.engine.internal.analysis;

import java.nio.file.Path;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import java.util.function.LongUnaryOperator;
import java.util.stream.Collectors;
import org.spanwake.engine.internal.recording.HostTraces;
import org.spanwake.engine.internal.recording.Recording;

/**
 * Transforms that a front end applies to the times of trace folders, so that our results line up with its own.
 *
 * @param chosenByUser whether they are a synchronisation or an offset that the user set. No clock is then estimated.
 */
public record GivenClocks(Map<Path, LongUnaryOperator> transforms, boolean chosenByUser) {
    public static final GivenClocks NONE = new GivenClocks(Map.of(), false);

    /** A host takes the transform of the trace whose clock offset it uses. */
    public LongUnaryOperator of(HostTraces host) {
        return transforms.getOrDefault(host.first().folders().get(0), LongUnaryOperator.identity());
    }

    /** Text that differs if the transforms do: each is linear, so two of its points say all. */
    public String describe(Recording recording) {
        return chosenByUser
                + recording.hosts().stream()
                        .map(host -> " " + of(host).applyAsLong(host.clockOffset()) + " "
                                + of(host).applyAsLong(host.clockOffset() + TimeUnit.DAYS.toNanos(365)))
                        .collect(Collectors.joining());
    }
}
