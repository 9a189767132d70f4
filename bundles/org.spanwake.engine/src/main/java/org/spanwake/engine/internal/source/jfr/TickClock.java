package org.spanwake.engine.internal.source.jfr;

import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.spanwake.engine.internal.store.Sorted;

/**
 * Turns a JVM's ticks into the nanoseconds of another clock, along lines between moments that are known on both. Ticks
 * are CLOCK_MONOTONIC less a constant, except on CPUs where JFR uses the cycle counter, which drifts against it.
 */
final class TickClock {
    /** At some ticks, the other clock was between two readings. */
    record Anchor(long ticks, long before, long after) {
        long width() {
            return after - before;
        }

        long time() {
            return before + width() / 2;
        }
    }

    /** An anchor is left out if it is this many times as wide as the usual one, as when its thread was preempted. */
    private static final int WIDE = 4;

    private final List<Anchor> anchors;
    private final double nanosPerTick;

    /** Keeps the tightest anchor of each second. There must be at least one. */
    TickClock(List<Anchor> all, long ticksPerSecond) {
        nanosPerTick = 1e9 / ticksPerSecond;
        Map<Long, Anchor> bySecond = new TreeMap<>();
        for (Anchor anchor : all) {
            bySecond.merge(anchor.ticks / ticksPerSecond, anchor, (a, b) -> a.width() <= b.width() ? a : b);
        }
        long usual = Sorted.percentile(
                bySecond.values().stream().mapToLong(Anchor::width).sorted().toArray(), 50);
        anchors = bySecond.values().stream()
                .filter(anchor -> anchor.width() / WIDE <= usual)
                .toList();
    }

    /** How far a converted time can be from the truth. */
    long uncertainty() {
        return anchors.stream().mapToLong(Anchor::width).max().orElseThrow() / 2;
    }

    long time(long ticks) {
        int index = Sorted.floor(anchors.size(), i -> anchors.get(i).ticks, ticks);
        Anchor from = anchors.get(Math.max(0, index));
        double rate = nanosPerTick;
        if (index >= 0 && index + 1 < anchors.size()) {
            Anchor to = anchors.get(index + 1);
            rate = (double) (to.time() - from.time()) / (to.ticks - from.ticks);
        }
        return from.time() + Math.round((ticks - from.ticks) * rate);
    }
}
