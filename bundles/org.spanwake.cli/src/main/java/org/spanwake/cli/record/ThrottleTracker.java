package org.spanwake.cli.record;

import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.commons.csv.CSVFormat;
import org.jspecify.annotations.Nullable;
import org.spanwake.engine.internal.model.ThrottleLog;
import org.spanwake.engine.internal.output.OutputFile;

/** Pairs the events of {@link ThrottleProbes} into intervals, and formats them as throttles.csv. */
final class ThrottleTracker {
    private static final String HEADER = "version,cgroup,cpu,start_ns,end_ns";
    // A line starts with a thread's name, which can be any text, so both patterns hold the end of the line.
    private static final String TIME = " (\\d{1,10})\\.(\\d{6}): ";
    private static final Pattern EVENT =
            Pattern.compile(TIME + "\\w+_(throttle|unthrottle): \\([^()]*\\) group=(\\d{1,10}) queue=(\\d{1,9})$");
    private static final Pattern MARK = Pattern.compile(TIME + "tracing_mark_write: \\S+$");

    private record RunQueue(long group, int cpu) {}

    private record Interval(RunQueue queue, long from, long to) {}

    /** The time between two polls, in which no event was missed. */
    private record Window(long from, long to, List<Interval> throttled) {}

    /** A throttled queue: since when, and by how many limits. Those are its own group's and its ancestors'. */
    private record Throttled(long since, int limits) {}

    private final Map<RunQueue, Throttled> open = new HashMap<>();
    private final Set<Long> groups = new HashSet<>();
    private final Deque<Window> windows = new ArrayDeque<>();
    /** Windows that have been written. A flight recorder writes them again with each snapshot's. */
    private final List<Window> written = new ArrayList<>();

    private List<Interval> closed = new ArrayList<>();
    private long lastMark;
    private boolean complete;

    /** Takes a line of tracefs's output. One that is no event reports lost events. */
    void add(String line) {
        Matcher event = EVENT.matcher(line);
        if (!event.find()) {
            complete = false;
            return;
        }
        long time = nanos(event);
        RunQueue queue = new RunQueue(Long.parseLong(event.group(4)), Integer.parseInt(event.group(5)));
        groups.add(queue.group);
        Throttled state = open.remove(queue);
        if (event.group(3).equals("throttle")) {
            open.put(queue, state == null ? new Throttled(time, 1) : new Throttled(state.since, state.limits + 1));
        } else if (state != null && state.limits > 1) {
            open.put(queue, new Throttled(state.since, state.limits - 1));
        } else {
            // With no start, it was throttled before the probes were on, or when it was created.
            closed.add(new Interval(queue, state == null ? lastMark : state.since, time));
        }
    }

    /** Ends a window at the line of a mark. The window is dropped if any of its events is missing. */
    void mark(String line, boolean noneMissed) {
        Matcher mark = MARK.matcher(line);
        boolean timed = mark.find();
        long time = timed ? nanos(mark) : lastMark;
        if (complete && noneMissed && timed) {
            open.forEach((queue, state) -> closed.add(new Interval(queue, state.since, time)));
            open.replaceAll((queue, state) -> new Throttled(time, state.limits));
            windows.add(new Window(lastMark, time, closed));
        } else {
            open.clear();
        }
        closed = new ArrayList<>();
        lastMark = time;
        complete = timed;
    }

    private static long nanos(Matcher time) {
        return 1_000_000_000 * Long.parseLong(time.group(1)) + 1000 * Long.parseLong(time.group(2));
    }

    /** How many groups have had events. */
    int groups() {
        return groups.size();
    }

    /** Drops the unwritten windows that are older than {@code age}. */
    void keepLast(Duration age) {
        while (!windows.isEmpty() && windows.getFirst().to < lastMark - age.toNanos()) {
            windows.removeFirst();
        }
    }

    void forgetWritten() {
        written.clear();
    }

    /** Writes the file, with the intervals of the groups whose paths are given by id. */
    void write(Path folder, Map<Long, String> paths) throws IOException {
        written.addAll(windows);
        windows.clear();
        if (written.isEmpty()) {
            return;
        }
        OutputFile.write(folder.resolve(ThrottleLog.FILE), out -> {
            out.write(HEADER + '\n');
            for (Window window : written) {
                for (Interval interval : window.throttled) {
                    String path = paths.get(interval.queue.group);
                    if (path != null) {
                        out.write(row(path, interval.queue.cpu, interval.from, interval.to));
                    }
                }
                // This row comes last, so that a file which is cut off claims no more than it holds.
                out.write(row(null, null, window.from, window.to));
            }
        });
    }

    private static String row(@Nullable String cgroup, @Nullable Integer cpu, long from, long to) {
        return CSVFormat.RFC4180.format(ThrottleLog.VERSION, cgroup, cpu, from, to) + '\n';
    }
}
