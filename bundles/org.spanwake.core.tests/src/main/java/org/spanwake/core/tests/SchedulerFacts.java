package org.spanwake.core.tests;

import java.io.IOException;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.spanwake.ctf.CtfTrace;
import org.spanwake.ctf.Event;
import org.spanwake.ctf.EventReader;
import org.spanwake.ctf.Field;
import org.spanwake.ctf.Selection;
import org.spanwake.ctf.model.EventClass;

/**
 * What a trace's scheduler events say outright, read without the engine. A run lasts from one switch-in to the next.
 */
final class SchedulerFacts {
    private static final class Run {
        long leftAt = Long.MAX_VALUE;
        long leftIn;
        boolean wokenOnCpu;
        boolean dumped;
    }

    private final Map<Integer, TreeMap<Long, Run>> runs = new HashMap<>();

    SchedulerFacts(Path folder) throws IOException {
        CtfTrace trace = CtfTrace.open(folder);
        Selection selection = new Selection();
        for (EventClass type : trace.metadata().events()) {
            switch (type.name()) {
                case "sched_switch" ->
                    selection.add(
                            trace,
                            type,
                            this::switched,
                            Field.integer("prev_tid"),
                            Field.integer("prev_state"),
                            Field.integer("next_tid"));
                case "sched_waking" ->
                    selection.add(
                            trace,
                            type,
                            e -> run(e).wokenOnCpu |= run(e).leftAt == Long.MAX_VALUE && ran(e),
                            Field.integer("tid"));
                case "lttng_statedump_process_state" ->
                    selection.add(trace, type, e -> run(e).dumped = true, Field.integer("tid"));
                default -> {}
            }
        }
        new EventReader(
                        List.of(trace),
                        time -> time + trace.metadata().clock().offsetNanos(),
                        selection,
                        gap -> {},
                        bytes -> {})
                .readAll();
    }

    private void switched(Event event) {
        run(event).leftAt = event.time();
        run(event).leftIn = event.integer(1);
        of((int) event.integer(2)).put(event.time(), new Run());
    }

    private TreeMap<Long, Run> of(int tid) {
        return runs.computeIfAbsent(tid, t -> new TreeMap<>(Map.of(Long.MIN_VALUE, new Run())));
    }

    private Run run(Event event) {
        return of((int) event.integer(0)).lastEntry().getValue();
    }

    private boolean ran(Event event) {
        return of((int) event.integer(0)).size() > 1;
    }

    boolean isIdleOrStopped(int tid, long time) {
        Run run = of(tid).floorEntry(time).getValue();
        return time >= run.leftAt && (run.leftIn & (128 | 8 | 4)) != 0;
    }

    boolean isWokenEarly(int tid, long time) {
        return of(tid).floorEntry(time).getValue().wokenOnCpu;
    }

    /** Whether the thread is before its first switch, or in the run during which the state dump listed it. */
    boolean isGuessed(int tid, long time) {
        Map.Entry<Long, Run> run = of(tid).floorEntry(time);
        return time < run.getValue().leftAt && (run.getKey() == Long.MIN_VALUE || run.getValue().dumped);
    }
}
