package org.spanwake.engine.internal.kernel;

import com.carrotsearch.hppc.LongObjectHashMap;
import java.util.stream.Stream;
import org.spanwake.ctf.Event;
import org.spanwake.ctf.Field;
import org.spanwake.ctf.model.CtfException;
import org.spanwake.ctf.model.Metadata;

/** Reads the events about threads, their scheduling and their lifetimes. */
final class SchedulerEvents {
    private final KernelHistory history;
    private final Threads threads;
    private final Scheduler scheduler;
    private final SwitchState.Encoding encoding;

    SchedulerEvents(KernelHistory history, Threads threads, Scheduler scheduler, Metadata metadata) {
        this.history = history;
        this.threads = threads;
        this.scheduler = scheduler;
        this.encoding = SwitchState.Encoding.of(
                metadata.env("kernel_release"),
                number(metadata.env("tracer_major")),
                number(metadata.env("tracer_minor")),
                number(metadata.env("tracer_patchlevel")));
    }

    private static int number(String text) {
        return text.matches("\\d{1,6}") ? Integer.parseInt(text) : 0;
    }

    void bind(EventBinder events) throws CtfException {
        Field tid = Field.integer("tid");
        Field target = Field.integer("target_cpu");
        events.on(
                "sched_switch",
                this::switched,
                Field.integer("prev_tid"),
                Field.integer("prev_state"),
                Field.integer("next_tid"),
                Field.text("prev_comm"),
                Field.text("next_comm"));
        EventBinder.Handler queued = (e, cpu) -> scheduler.queued(e.time(), (int) e.integer(0), cpuIn(e, 1));
        events.on("sched_wakeup_new", queued, tid, target);
        if (events.names().contains("sched_waking")) {
            events.on("sched_waking", (e, cpu) -> waking(e, cpu, true), tid, target);
            events.on("sched_wakeup", queued, tid, target);
        } else {
            EventBinder.Handler both = (e, cpu) -> {
                waking(e, cpu, cpuIn(e, 1) != cpu.index);
                queued.handle(e, cpu);
            };
            events.on("sched_wakeup", both, tid, target);
        }
        events.on(
                "sched_migrate_task",
                (e, cpu) -> scheduler.migrated(e.time(), (int) e.integer(0), cpuIn(e, 1)),
                tid,
                Field.integer("dest_cpu"));
        bindLifetimes(events, tid);
    }

    private void bindLifetimes(EventBinder events, Field tid) throws CtfException {
        events.always(
                "sched_process_fork",
                this::forked,
                Field.integer("parent_tid"),
                Field.integer("parent_pid").optional(),
                Field.integer("child_tid"),
                Field.integer("child_pid").optional(),
                Field.integers("vtids").optional(),
                Field.integer("child_ns_inum").optional());
        events.always(
                "sched_process_exec",
                (e, cpu) -> threads.exec((int) e.integer(0), (int) e.integer(1, e.integer(0))),
                tid,
                Field.integer("old_tid").optional());
        // Up to lttng-modules 2.11, the process's record also holds what became the pid namespace's.
        Field[] dumped = Stream.concat(
                        Stream.of(tid),
                        Stream.of(
                                        Field.integer("vtid"),
                                        Field.integer("ns_level"),
                                        Field.integer("ns_inum"),
                                        Field.integer("pid"),
                                        Field.text("name"),
                                        Field.integer("file_table_address"))
                                .map(Field::optional))
                .toArray(Field[]::new);
        LongObjectHashMap<KernelThread> fileTables = new LongObjectHashMap<>();
        events.always("lttng_statedump_process_state", (e, cpu) -> dumped(e, fileTables), dumped);
        events.always("lttng_statedump_process_pid_ns", (e, cpu) -> dumped(e, fileTables), dumped);
        events.always(
                "lttng_statedump_file_descriptor",
                (e, cpu) -> dumpedFile(e, fileTables),
                Field.integer("fd"),
                Field.text("filename"),
                Field.integer("pid").optional(),
                Field.integer("file_table_address").optional());
    }

    /** -1 for a number that no CPU has. */
    private static int cpuIn(Event event, int slot) {
        long cpu = event.integer(slot);
        return cpu >= 0 && cpu < Scheduler.MAX_CPUS ? (int) cpu : -1;
    }

    private void switched(Event event, Cpu cpu) {
        int previous = (int) event.integer(0);
        if (previous != 0) {
            threads.get(previous).name = event.text(3);
        }
        scheduler.switched(event.time(), cpu, previous, encoding.decode(event.integer(1)), (int) event.integer(2));
        if (cpu.current != null) {
            cpu.current.name = event.text(4);
        }
    }

    private void waking(Event event, Cpu cpu, boolean inWakersContext) {
        scheduler.waking(event.time(), cpu, (int) event.integer(0), cpuIn(event, 1), inWakersContext);
    }

    private void forked(Event event, Cpu cpu) {
        KernelThread child = threads.fork(
                event.time(),
                (int) event.integer(0),
                (int) event.integer(1, KernelProcess.UNKNOWN_PID),
                (int) event.integer(2),
                (int) event.integer(3, KernelProcess.UNKNOWN_PID));
        if (event.has(4) && event.length(4) > 0) {
            int innermost = event.length(4) - 1;
            Threads.namespace(child, innermost, (int) event.element(4, innermost), event.integer(5, 0));
        }
        scheduler.created(event.time(), child);
    }

    private void dumped(Event event, LongObjectHashMap<KernelThread> fileTables) {
        KernelThread thread = threads.get((int) event.integer(0));
        if (event.has(1)) {
            Threads.namespace(thread, (int) event.integer(2, 0), (int) event.integer(1), event.integer(3, 0));
        }
        if (event.has(4) && event.has(5)) {
            history.stateDumped = true;
            threads.join(thread, (int) event.integer(4));
            thread.name = event.text(5);
        }
        if (event.has(6)) {
            fileTables.put(event.integer(6), thread);
        }
    }

    private void dumpedFile(Event event, LongObjectHashMap<KernelThread> fileTables) {
        KernelThread holder = fileTables.get(event.integer(3, 0));
        KernelProcess process = holder != null ? holder.process() : threads.process((int) event.integer(2, -1));
        if (process != null && event.text(1).startsWith("/")) {
            process.files.put((int) event.integer(0), history.names.id(event.text(1)));
        }
    }
}
