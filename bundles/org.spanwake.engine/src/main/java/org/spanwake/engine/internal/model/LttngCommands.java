package org.spanwake.engine.internal.model;

import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** The {@code lttng} commands that messages recommend. */
public final class LttngCommands {
    public static final String SYNC_LOGGER = "org.spanwake.sync.v1";
    public static final String JAEGER_LOGGER = "io.jaegertracing.internal.JaegerTracer";
    public static final String KERNEL_CHANNEL = "lttng enable-channel -k kernel --subbuf-size=4M --num-subbuf=16";
    public static final String USER_CHANNEL = "lttng enable-channel -u ust --subbuf-size=1M --num-subbuf=8";
    public static final String CONTEXTS = "lttng add-context -u -t vpid -t vtid -t procname -t pid_ns";
    public static final String KERNEL_CONTEXTS = "lttng add-context -k -t tid -t pid -t procname";
    public static final String STATE_DUMP = "lttng regenerate statedump   # before each snapshot";
    public static final String GRO = "ethtool -K DEVICE gro on";

    public static final List<String> KERNEL = Stream.concat(
                    Stream.of(KERNEL_CHANNEL),
                    Stream.of(Capability.values())
                            .filter(capability -> capability != Capability.FUTEXES)
                            .map(LttngCommands::enable))
            .toList();
    public static final List<String> SYNC = List.of(
            USER_CHANNEL,
            "lttng enable-event -j " + SYNC_LOGGER + "                       # Spanwake's emitters",
            "lttng enable-event -u -c ust 'jaeger_ust:*'                      # the patched Go client",
            "lttng enable-event -j " + JAEGER_LOGGER + "     # the patched Java client",
            CONTEXTS);
    public static final String SESSION = "Give the output folder of an LTTng session, with kernel/ and ust/ below it."
            + " To record one, run 'spanwake record -o DIR -- COMMAND', or:"
            + block(List.of("lttng create incident --output=DIR")) + block(KERNEL) + block(SYNC)
            + block(List.of("lttng start; sleep 10; lttng destroy"));

    private LttngCommands() {}

    /** Puts each command on an indented line of its own, to append to a message. */
    public static String block(List<String> commands) {
        return commands.stream().map(command -> "\n    " + command).collect(Collectors.joining());
    }

    /** The arguments of {@code lttng enable-event} that record a kind of event. */
    public static String events(Capability capability) {
        return switch (capability) {
            case SWITCHES -> "sched_switch";
            case WAKE_UPS -> "sched_waking,sched_wakeup,sched_wakeup_new";
            case INTERRUPTS -> "irq_handler_*,irq_softirq_entry,irq_softirq_exit";
            case TIMERS -> "timer_hrtimer_expire_*";
            case FUTEXES -> "--syscall futex";
            case SYSTEM_CALLS -> "--syscall --all";
            case MIGRATIONS -> "sched_migrate_task";
            case PROCESSES -> "sched_process_fork,sched_process_exec,sched_process_exit";
            case STATE_DUMP -> "lttng_statedump_*";
            case DISKS -> "block_rq_issue,block_rq_complete";
            case PACKETS -> "net_dev_queue,net_if_receive_skb";
        };
    }

    public static String enable(Capability capability) {
        String events = events(capability);
        return "lttng enable-event -k -c kernel " + (events.startsWith("--") ? events : "'" + events + "'");
    }
}
