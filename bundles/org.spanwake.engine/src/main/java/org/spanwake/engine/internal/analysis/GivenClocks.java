package org.spanwake.engine.internal.analysis;

import java.nio.file.Path;
import java.util.Map;
import java.util.function.LongUnaryOperator;
import org.spanwake.engine.internal.recording.HostTraces;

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
}
