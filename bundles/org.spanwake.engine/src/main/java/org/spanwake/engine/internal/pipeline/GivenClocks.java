package org.spanwake.engine.internal.pipeline;

import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.concurrent.TimeUnit;
import java.util.function.LongUnaryOperator;
import org.spanwake.engine.internal.model.ClockCorrection;
import org.spanwake.engine.internal.source.TraceSource;

/**
 * The transforms that a front end applies to the times of trace folders, so that our results line up with its own.
 *
 * @param chosenByUser whether the user set them, as a synchronisation or an offset. No clock is then estimated
 */
public record GivenClocks(Map<Path, LongUnaryOperator> transforms, boolean chosenByUser) {
    static final GivenClocks NONE = new GivenClocks(Map.of(), false);

    /** For each host, a function that applies the transform of its first folder and then its correction. */
    List<LongUnaryOperator> corrected(List<TraceSource> hosts, List<ClockCorrection> corrections) {
        List<LongUnaryOperator> clocks = new ArrayList<>();
        for (int host = 0; host < hosts.size(); host++) {
            Path folder = hosts.get(host).folders().get(0).path();
            LongUnaryOperator given = transforms.getOrDefault(folder, LongUnaryOperator.identity());
            ClockCorrection correction = corrections.get(host);
            clocks.add(correction.changesTimes() ? given.andThen(correction::apply) : given);
        }
        return clocks;
    }

    /** A text that differs whenever the transforms do. Each is linear, so two of its points determine it. */
    String describe() {
        long someTime = TimeUnit.DAYS.toNanos(50 * 365);
        StringBuilder text = new StringBuilder().append(chosenByUser);
        for (LongUnaryOperator transform : new TreeMap<>(transforms).values()) {
            text.append(" " + transform.applyAsLong(someTime) + " " + transform.applyAsLong(2 * someTime));
        }
        return text.toString();
    }
}
