package org.spanwake.engine.internal.path;

import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.BiPredicate;
import java.util.function.Function;
import java.util.stream.Collectors;

/** Consecutive segments of a path that an output shows as one. */
public record SegmentRun(List<Segment> segments) {
    /** Splits a path between any two neighbours that do not belong together. */
    public static List<SegmentRun> split(List<Segment> path, BiPredicate<Segment, Segment> together) {
        List<SegmentRun> runs = new ArrayList<>();
        for (int from = 0, to = 1; to <= path.size(); to++) {
            if (to == path.size() || !together.test(path.get(to - 1), path.get(to))) {
                runs.add(new SegmentRun(path.subList(from, to)));
                from = to;
            }
        }
        return runs;
    }

    public Segment first() {
        return segments.get(0);
    }

    public long duration() {
        return segments.get(segments.size() - 1).end() - first().start();
    }

    /** The time of the segments for each key, in the order of the keys. */
    public <K extends Comparable<K>> Map<K, Long> timeBy(Function<Segment, K> key) {
        return segments.stream()
                .collect(Collectors.groupingBy(key, TreeMap::new, Collectors.summingLong(Segment::duration)));
    }

    /** The key that has the most time. */
    public <K extends Comparable<K>> K main(Function<Segment, K> key) {
        return Collections.max(timeBy(key).entrySet(), Map.Entry.comparingByValue())
                .getKey();
    }
}
