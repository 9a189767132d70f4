package org.spanwake.engine.internal.source.lttng;

import java.util.function.Consumer;
import org.spanwake.ctf.Event;
import org.spanwake.ctf.Field;
import org.spanwake.ctf.model.CtfException;
import org.spanwake.ctf.model.EventClass;
import org.spanwake.ctf.model.Metadata;
import org.spanwake.engine.internal.model.kernel.KernelProcess;
import org.spanwake.engine.internal.source.KernelSink;

/** Reads the events about the scheduling of threads and about their lifetimes. */
record SchedulerEvents(EventBinder events, KernelSink sink) {
    private static final int MAX_CPUS = 8192;
    private static final Field TID = Field.integer("tid");

    void bind(Metadata metadata) throws CtfException {
        SwitchEncoding encoding = SwitchEncoding.of(
                metadata.env("kernel_release"),
                versionPart(metadata.env("tracer_major")),
                versionPart(metadata.env("tracer_minor")),
                versionPart(metadata.env("tracer_patchlevel")));
        events.on(
                "sched_switch",
                e -> sink.switched(
                        (int) e.integer(0), e.text(3), encoding.decode(e.integer(1)), (int) e.integer(2), e.text(4)),
                Field.integer("prev_tid"),
                Field.integer("prev_state"),
                Field.integer("next_tid"),
                Field.text("prev_comm"),
                Field.text("next_comm"));
        Field target = Field.integer("target_cpu");
        Consumer<Event> queued = e -> sink.queued((int) e.integer(0), cpuIn(e));
        events.on("sched_wakeup_new", queued, TID, target);
        if (events.names().contains("sched_waking")) {
            events.on("sched_waking", e -> sink.waking((int) e.integer(0), cpuIn(e), true), TID, target);
            events.on("sched_wakeup", queued, TID, target);
        } else {
            Consumer<Event> waking = e -> sink.waking((int) e.integer(0), cpuIn(e), cpuIn(e) != Math.max(0, e.cpu()));
            events.on("sched_wakeup", waking.andThen(queued), TID, target);
        }
        Consumer<Event> migrated = e -> sink.migrated((int) e.integer(0), cpuIn(e));
        events.on("sched_migrate_task", migrated, TID, Field.integer("dest_cpu"));
        bindLifetimes();
    }

    private static int versionPart(String text) {
        return text.matches("\\d{1,6}") ? Integer.parseInt(text) : 0;
    }

    /** The CPU in an event's second slot, or -1 for a number that no CPU has. */
    private static int cpuIn(Event event) {
        long cpu = event.integer(1);
        return cpu >= 0 && cpu < MAX_CPUS ? (int) cpu : -1;
    }

    private void bindLifetimes() throws CtfException {
        events.always(
                "sched_process_fork",
                this::forked,
                Field.integer("parent_tid"),
                Field.integer("parent_pid").optional(),
                Field.integer("child_tid"),
                Field.integer("child_pid").optional(),
                Field.integers("vtids").optional(),
                Field.integer("child_ns_inum").optional(),
                Field.integer("same_process").optional());
        // Up to lttng-modules 2.1, this event says "pid" for "tid".
        for (EventClass type : events.classes("sched_process_exec")) {
            String id = TID.isIn(type) ? "tid" : "pid";
            Consumer<Event> executed = e -> sink.executed((int) e.integer(0), (int) e.integer(1, e.integer(0)));
            events.bind(
                    type,
                    true,
                    executed,
                    Field.integer(id),
                    Field.integer("old_" + id).optional());
        }
        // Up to lttng-modules 2.11, a process's record also holds the fields of its pid namespace.
        Field[] listed = {
            TID,
            Field.integer("vtid").optional(),
            Field.integer("ns_level").optional(),
            Field.integer("ns_inum").optional(),
            Field.integer("pid").optional(),
            Field.text("name").optional(),
            Field.integer("file_table_address").optional()
        };
        DescriptorDump dump = new DescriptorDump(sink::descriptorListed);
        events.always("lttng_statedump_start", e -> dump.dumpBegan());
        events.always("lttng_statedump_process_state", e -> threadListed(e, dump), listed);
        events.always("lttng_statedump_process_pid_ns", e -> threadListed(e, dump), listed);
        for (EventClass type : events.classes(DescriptorDump.EVENT)) {
            EventFields fields = new EventFields(type, false, field -> true);
            events.bind(type, true, dump.handler(fields), fields.selection());
        }
    }

    private void forked(Event event) {
        int tid = (int) event.integer(2);
        int pid = event.integer(6, 0) != 0 ? KernelSink.PARENTS_PID : (int) event.integer(3, KernelProcess.UNKNOWN_PID);
        sink.forked((int) event.integer(0), (int) event.integer(1, KernelProcess.UNKNOWN_PID), tid, pid);
        int innermost = event.length(4) - 1;
        if (innermost >= 0) {
            sink.namespaceListed(tid, innermost, (int) event.element(4, innermost), event.integer(5, 0));
        }
    }

    private void threadListed(Event event, DescriptorDump dump) {
        int tid = (int) event.integer(0);
        if (event.has(1)) {
            sink.namespaceListed(tid, (int) event.integer(2, 0), (int) event.integer(1), event.integer(3, 0));
        }
        if (event.has(4) && event.has(5)) {
            sink.threadListed(tid, (int) event.integer(4), event.text(5));
            dump.processListed((int) event.integer(4), event.integer(6, 0));
        }
    }
}
