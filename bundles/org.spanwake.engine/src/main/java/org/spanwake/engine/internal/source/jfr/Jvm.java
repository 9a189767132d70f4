package org.spanwake.engine.internal.source.jfr;

import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.LongUnaryOperator;
import org.spanwake.engine.internal.source.TraceSource;
import org.spanwake.engine.internal.text.Words;

/**
 * The JFR files of one JVM: those that the recorder saved of one process, or one file of the user's.
 *
 * @param path the first of the files
 * @param pid the process on its host, or {@link KernelProcess#UNKNOWN_PID} if the files' names do not say
 * @param anchored whether {@code clock} gives CLOCK_MONOTONIC, from the recorder's anchors. If not, it gives Unix time
 * @param names the Java names of its real threads, by their ids in its pid namespace
 */
record Jvm(Path path, int pid, List<JfrEvents> files, boolean anchored, TickClock clock, Map<Integer, String> names) {
    static Jvm of(Path path, int pid, List<JfrEvents> files) {
        List<JfrChunks.Start> chunks =
                files.stream().flatMap(file -> file.chunks.stream()).toList();
        List<TickClock.Anchor> anchors = files.stream()
                .flatMap(file -> file.anchors.stream())
                .filter(anchor -> anchor.width() >= 0)
                .toList();
        List<TickClock.Anchor> onWall = chunks.stream()
                .map(chunk -> new TickClock.Anchor(chunk.ticks(), chunk.unixNanos(), chunk.unixNanos()))
                .toList();
        TickClock clock = new TickClock(
                anchors.isEmpty() ? onWall : anchors, chunks.get(0).ticksPerSecond());
        Map<Integer, String> names = new HashMap<>();
        files.forEach(file -> names.putAll(file.names));
        return new Jvm(path, pid, files, !anchors.isEmpty(), clock, names);
    }

    /** Converts ticks to the times of an analysis, as far as the files themselves allow. */
    LongUnaryOperator times(TraceSource source, LongUnaryOperator hostClock) {
        long offset = anchored ? source.folders().get(0).clockOffset() : 0;
        return ticks -> hostClock.applyAsLong(clock.time(ticks) + offset);
    }

    String label() {
        return path + (files.size() == 1 ? "" : " and " + Words.count(files.size() - 1, "more file"));
    }

    /** Its pauses in order of time. An operation that holds a collector's pause, and a copy, are left out. */
    List<JfrEvents.Pause> pauses() {
        List<JfrEvents.Pause> all = files.stream()
                .flatMap(file -> file.pauses.stream())
                .sorted(Comparator.comparingLong(JfrEvents.Pause::start))
                .toList();
        List<JfrEvents.Pause> kept = new ArrayList<>();
        for (JfrEvents.Pause pause : all) {
            int last = kept.size() - 1;
            if (last < 0 || kept.get(last).end() <= pause.start()) {
                kept.add(pause);
            } else if (pause.isCollection() && !kept.get(last).isCollection()) {
                kept.set(last, pause);
            }
        }
        return kept;
    }
}
