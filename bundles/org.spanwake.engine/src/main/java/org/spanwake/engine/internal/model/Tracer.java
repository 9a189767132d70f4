package org.spanwake.engine.internal.model;

import java.util.Comparator;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** What recorded a kernel trace, and the commands with which it records what a recording lacks. */
public enum Tracer {
    LTTNG("lttng"),
    /** Spanwake's recorder, with the kernel's own tracer. */
    TRACEFS("tracefs"),
    /** The kernel's own tracer, run by hand. */
    TRACE_CMD("trace-cmd");

    private static final String RECORD = "spanwake record --tracer tracefs -o DIR";
    private static final String BY_HAND = "trace-cmd record -C mono -b 65536";

    /** Where a packet's data is differs between builds of the kernel, so pahole reads it from the kernel's BTF. */
    private static final List<String> PACKET_PROBES = List.of(
            "data=$(pahole -C sk_buff | awk '/ data;/ { print $(NF-2) }')",
            "fields='skbaddr=$skbaddr len=$len:u32 name=$name:string head=+0(+'$data'($skbaddr)):x64[10]'",
            "echo \"e:packet/send net.net_dev_queue $fields\" >> /sys/kernel/tracing/dynamic_events",
            "echo \"e:packet/receive net.netif_receive_skb $fields\" >> /sys/kernel/tracing/dynamic_events");

    public final String id;

    Tracer(String id) {
        this.id = id;
    }

    /** A trace that names no other tracer is LTTng's. */
    public static Tracer withId(String id) {
        return Stream.of(values())
                .filter(tracer -> tracer.id.equals(id))
                .findFirst()
                .orElse(LTTNG);
    }

    /** The tracer to give advice for, where several hosts may have used different ones. */
    public static Tracer ofAll(Stream<Tracer> tracers) {
        return tracers.max(Comparator.naturalOrder()).orElse(LTTNG);
    }

    /** The commands that add a kind of event to a recording. */
    public List<String> enable(Capability capability) {
        if (this == LTTNG) {
            return List.of(LttngCommands.enable(capability));
        } else if (this == TRACEFS || capability == Capability.STATE_DUMP) {
            return List.of(record(capability == Capability.SYSTEM_CALLS ? " --profile syscalls" : ""));
        }
        List<String> first = capability == Capability.PACKETS ? PACKET_PROBES : List.of();
        return Stream.concat(first.stream(), Stream.of(BY_HAND + " ... " + traceCmdEvents(capability)))
                .toList();
    }

    private static String record(String options) {
        return RECORD + options + " -- COMMAND";
    }

    private static String traceCmdEvents(Capability capability) {
        return switch (capability) {
            case SWITCHES -> "-e sched_switch";
            case WAKE_UPS -> "-e sched_waking -e sched_wakeup -e sched_wakeup_new";
            case INTERRUPTS -> "-e irq";
            case TIMERS -> "-e 'timer:hrtimer_expire_*'";
            case FUTEXES -> "-e sys_enter_futex -e sys_exit_futex";
            case SYSTEM_CALLS -> "-e syscalls";
            case MIGRATIONS -> "-e sched_migrate_task";
            case PROCESSES -> "-e task_newtask -e sched_process_fork -e sched_process_exec -e sched_process_exit";
            case DISKS -> "-e block_rq_issue -e block_rq_complete";
            case PACKETS -> "-e packet";
            case STATE_DUMP -> "";
        };
    }

    /** The commands that record a kernel trace. */
    public List<String> kernel() {
        return switch (this) {
            case LTTNG -> LttngCommands.KERNEL;
            case TRACEFS -> List.of(record(""));
            case TRACE_CMD ->
                List.of(Stream.of(Capability.values())
                        .filter(kind -> !Set.of(Capability.FUTEXES, Capability.STATE_DUMP, Capability.PACKETS)
                                .contains(kind))
                        .map(Tracer::traceCmdEvents)
                        .collect(Collectors.joining(" ", BY_HAND + " ", " -- COMMAND")));
        };
    }

    /** The commands that record sync events. trace-cmd cannot. */
    public List<String> sync() {
        return switch (this) {
            case LTTNG -> LttngCommands.SYNC;
            case TRACEFS -> List.of(record(""));
            case TRACE_CMD -> List.of("spanwake record --no-kernel -o DIR -- COMMAND   # while trace-cmd records");
        };
    }

    /** The commands that say which thread wrote each sync event. */
    public List<String> contexts() {
        return this == LTTNG ? List.of(LttngCommands.CONTEXTS) : sync();
    }

    /** The commands that give a snapshot a state dump. */
    public List<String> stateDump() {
        return this == LTTNG ? List.of(LttngCommands.STATE_DUMP) : enable(Capability.STATE_DUMP);
    }

    /** The commands that enlarge the buffers, the kernel's first. */
    public List<String> largerBuffers() {
        return switch (this) {
            case LTTNG -> List.of(LttngCommands.KERNEL_CHANNEL, LttngCommands.USER_CHANNEL);
            case TRACEFS -> List.of(record(" --buffer-size 256M"));
            case TRACE_CMD -> List.of("trace-cmd record -C mono -b 262144 ...");
        };
    }

    /** The commands that get the headers of packets. */
    public List<String> packetHeaders() {
        return this == LTTNG ? List.of(LttngCommands.GRO) : enable(Capability.PACKETS);
    }

    /** The command that makes a recording whole before it is copied. */
    public String finish() {
        return switch (this) {
            case LTTNG -> "lttng destroy   # before the trace is copied";
            case TRACEFS -> "cp -r DIR COPY   # after the recorder has ended";
            case TRACE_CMD -> "cp trace.dat COPY   # after trace-cmd has ended";
        };
    }
}
