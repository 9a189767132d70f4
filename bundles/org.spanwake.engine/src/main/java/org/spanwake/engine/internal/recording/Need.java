package org.spanwake.engine.internal.recording;

import java.util.EnumSet;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.spanwake.ctf.CtfTrace;
import org.spanwake.ctf.model.EventClass;

/** Something that a recording should hold, what its lack costs, and the commands that add it. */
public enum Need {
    SWITCHES(Level.REQUIRED, "context switches", "no path can be computed", "sched_switch", "sched_switch"),
    WAKE_UPS(
            Level.IMPORTANT,
            "wake-ups",
            "a wait cannot be followed to the thread that ended it, and is unknown",
            "sched_waking,sched_wakeup,sched_wakeup_new",
            "sched_waking",
            "sched_wakeup"),
    INTERRUPTS(
            Level.IMPORTANT,
            "interrupts",
            "a wake-up by a device cannot be told from one by the"
                    + " thread that it interrupted, so many waits are unknown",
            "irq_handler_*,irq_softirq_entry,irq_softirq_exit",
            "irq_handler_entry",
            "irq_handler_exit",
            "irq_softirq_entry|softirq_entry",
            "irq_softirq_exit|softirq_exit"),
    TIMERS(
            Level.IMPORTANT,
            "timers",
            "sleeps are unknown, and a CPU limit has no period and is missed on a busy CPU",
            "timer_hrtimer_expire_*",
            "timer_hrtimer_expire_entry|hrtimer_expire_entry",
            "timer_hrtimer_expire_exit|hrtimer_expire_exit"),
    FUTEXES(
            Level.USEFUL,
            "futex calls",
            "a lock wait is blamed on its last waker alone, and a timed one looks like a sleep",
            "--syscall futex",
            "syscall_entry_futex",
            "syscall_exit_futex"),
    SYSTEM_CALLS(
            Level.USEFUL,
            "other system calls",
            "segments name no call or file, and time queued before a request's first span is not known",
            "--syscall --all",
            "syscall_entry_read",
            "syscall_exit_read",
            "syscall_entry_write"),
    MIGRATIONS(
            Level.USEFUL,
            "migrations",
            "it is not always known who had the CPU that a thread waited for",
            "sched_migrate_task",
            "sched_migrate_task"),
    PROCESSES(
            Level.USEFUL,
            "thread creation",
            "a new thread's process and pid namespace are not known, and a reused tid can be taken for the old thread",
            "sched_process_fork,sched_process_exec,sched_process_exit",
            "sched_process_fork"),
    STATE_DUMP(
            Level.USEFUL,
            "the state dump",
            "processes, open files and disks that existed before the recording have no names",
            "lttng_statedump_*",
            "lttng_statedump_process_state"),
    DISKS(
            Level.USEFUL,
            "block requests",
            "disk waits are unknown, or name no device",
            "block_rq_issue,block_rq_complete",
            "block_rq_issue",
            "block_rq_complete"),
    PACKETS(
            Level.USEFUL,
            "packets",
            "a network wait is not followed to its sender, and clocks of several hosts are aligned only by spans",
            "net_dev_queue,net_if_receive_skb",
            "net_dev_queue",
            "net_if_receive_skb|netif_receive_skb");

    /** How much a lack matters. */
    public enum Level {
        REQUIRED,
        IMPORTANT,
        USEFUL
    }

    private final Level level;
    private final String title;
    private final String cost;
    private final String events;
    private final List<String> evidence;

    /** Each piece of {@code evidence} lists the names under which tracers have declared one event. */
    Need(Level level, String title, String cost, String events, String... evidence) {
        this.level = level;
        this.title = title;
        this.cost = cost;
        this.events = events;
        this.evidence = List.of(evidence);
    }

    /** LTTng declares a kernel event in the metadata when it is enabled, whether or not it ever fires. */
    public static Set<Need> metBy(Set<String> declaredEvents) {
        Set<Need> met = EnumSet.allOf(Need.class);
        met.removeIf(need -> !need.evidence.stream()
                .allMatch(names -> Stream.of(names.split("\\|")).anyMatch(declaredEvents::contains)));
        return met;
    }

    public static Set<Need> metBy(CtfTrace kernel) {
        return metBy(kernel.metadata().events().stream().map(EventClass::name).collect(Collectors.toSet()));
    }

    public Level level() {
        return level;
    }

    public String title() {
        return title;
    }

    public String cost() {
        return cost;
    }

    /** The arguments of {@code lttng enable-event} that meet it. */
    public String events() {
        return events;
    }

    public String command() {
        return "lttng enable-event -k -c kernel " + (events.startsWith("--") ? events : "'" + events + "'");
    }
}
