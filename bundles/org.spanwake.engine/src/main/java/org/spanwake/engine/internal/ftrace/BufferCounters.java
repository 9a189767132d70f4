package org.spanwake.engine.internal.ftrace;

import java.util.HashMap;
import java.util.Map;
import java.util.regex.Pattern;

/**
 * What the kernel has counted in one CPU's buffer: how many events are waiting, were read, were overwritten, and could
 * not be written. It marks the place of overwritten events, but not of dropped ones.
 */
public record BufferCounters(long waiting, long read, long overwritten, long dropped) {
    private static final Pattern COUNTER = Pattern.compile("(?m)^([a-z ]+): (\\d{1,15})$");

    /** Reads the text of tracefs's {@code per_cpu/cpuN/stats}. A counter that it lacks is 0. */
    public static BufferCounters parse(String stats) {
        Map<String, Long> values = new HashMap<>();
        COUNTER.matcher(stats).results().forEach(line -> values.put(line.group(1), Long.valueOf(line.group(2))));
        return new BufferCounters(
                values.getOrDefault("entries", 0L),
                values.getOrDefault("read events", 0L),
                values.getOrDefault("overrun", 0L),
                values.getOrDefault("dropped events", 0L) + values.getOrDefault("commit overrun", 0L));
    }

    public long lost() {
        return overwritten + dropped;
    }

    /** How many events have left the buffer. */
    public long gone() {
        return read + overwritten;
    }
}
