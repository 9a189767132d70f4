package org.spanwake.cli.record;

import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.spanwake.engine.internal.ftrace.EventFormat;
import org.spanwake.engine.internal.ftrace.Probes;

/** The tracepoints and probes that a recording enables in its tracefs instance. */
final class TracefsEvents {
    private static final String REQUIRED = "sched/sched_switch";

    /** A new task's flags tell a thread from a process. */
    private static final String ALWAYS = REQUIRED + """
             sched/sched_waking sched/sched_wakeup sched/sched_wakeup_new sched/sched_migrate_task
            sched/sched_process_fork sched/sched_process_exec sched/sched_process_exit task/task_newtask
            irq/irq_handler_entry irq/irq_handler_exit irq/softirq_entry irq/softirq_exit
            timer/hrtimer_expire_entry timer/hrtimer_expire_exit block/block_rq_issue block/block_rq_complete
            vmscan/mm_vmscan_direct_reclaim_begin vmscan/mm_vmscan_direct_reclaim_end
            vmscan/mm_vmscan_memcg_reclaim_begin vmscan/mm_vmscan_memcg_reclaim_end
            """;

    /** The result of a clone is the new thread's id within its container. */
    private static final String FEW_CALLS = """
            syscalls/sys_enter_futex syscalls/sys_exit_futex syscalls/sys_enter_clone syscalls/sys_exit_clone
            syscalls/sys_enter_clone3 syscalls/sys_exit_clone3
            """;

    /** From Linux 6.19 on, the events of some calls hold the start of their data, unless this file says 0. */
    private static final String DATA_LIMIT = "syscall_user_buf_size";

    private final TracefsInstance instance;
    private final List<String> tracepoints;
    private final List<Probes.Probe> probes;
    private final boolean knowsPackets;

    TracefsEvents(TracefsInstance instance, Set<Profile> profiles, KernelFiles kernel) {
        this.instance = instance;
        tracepoints = Stream.concat(
                        Stream.of(ALWAYS, profiles.isEmpty() ? FEW_CALLS : "syscalls"),
                        profiles.stream().sorted().map(profile -> profile.tracepoints))
                .flatMap(names -> Stream.of(names.split("\\s+")))
                .distinct()
                .toList();
        int packetData = packetDataOffset(kernel);
        knowsPackets = packetData >= 0;
        probes = Probes.all(instance.name, packetData).stream()
                .filter(probe -> !probe.forSyscalls() || !profiles.isEmpty())
                .toList();
    }

    private static int packetDataOffset(KernelFiles kernel) {
        try {
            return kernel.types().offset("sk_buff", "data");
        } catch (IOException noTypes) {
            return -1;
        }
    }

    private static TracefsInstance.Setting enabling(String event) {
        return new TracefsInstance.Setting("events/" + event + "/enable", "1");
    }

    private String eventOf(Probes.Probe probe) {
        return instance.name + "/" + probe.name();
    }

    /** What {@link #enable} does, as lines of a shell script. */
    List<String> script() {
        List<String> lines = new ArrayList<>();
        lines.add("[ ! -e " + Shell.quote(instance.file(DATA_LIMIT)) + " ] || "
                + instance.line(new TracefsInstance.Setting(DATA_LIMIT, "0")));
        tracepoints.forEach(
                event -> lines.add(instance.line(enabling(event)) + (event.equals(REQUIRED) ? "" : " || true")));
        probes.forEach(probe -> lines.add(instance.definition(probe.definition()) + " && "
                + instance.line(enabling(eventOf(probe))) + " || true"));
        return lines;
    }

    /** Enables all that the kernel allows, names the rest, and returns the formats of the enabled events. */
    List<EventFormat> enable(Consumer<String> say) throws IOException {
        if (Files.exists(instance.file(DATA_LIMIT))) {
            instance.set(DATA_LIMIT, "0");
        }
        List<EventFormat> formats = new ArrayList<>();
        List<String> missing = new ArrayList<>();
        for (String event : tracepoints) {
            if (event.equals(REQUIRED) || has(event)) {
                enable(event, formats);
            } else {
                missing.add(event);
            }
        }
        if (!missing.isEmpty()) {
            say.accept("this kernel lacks these events, which are not recorded: " + String.join(", ", missing));
        }
        if (!knowsPackets) {
            say.accept("the kernel describes its types in no BTF that can be read, so packets are not recorded");
        }
        enableProbes(formats)
                .forEach((shows, names) -> say.accept("the kernel allows no probe " + String.join(", ", names)
                        + ", so the recording lacks " + shows));
        return formats;
    }

    /** Returns the probes that were refused, by what they would show. */
    private Map<String, List<String>> enableProbes(List<EventFormat> formats) {
        Map<String, List<String>> refused = new LinkedHashMap<>();
        for (Probes.Probe probe : probes) {
            try {
                // Not every architecture has every system call.
                if (!probe.forSyscalls() || has(probe.tracepoint())) {
                    instance.define(probe.definition());
                    enable(eventOf(probe), formats);
                }
            } catch (IOException e) {
                refused.computeIfAbsent(probe.shows(), shows -> new ArrayList<>())
                        .add(probe.name());
            }
        }
        return refused;
    }

    private boolean has(String event) {
        return Files.isDirectory(instance.file("events/" + event));
    }

    /** Enables one event, or all of a system. */
    private void enable(String event, List<EventFormat> formats) throws IOException {
        List<EventFormat> enabled = new ArrayList<>();
        try (Stream<Path> files = Files.walk(instance.file("events/" + event))) {
            for (Path format :
                    files.filter(file -> file.endsWith("format")).sorted().toList()) {
                String text = new String(Files.readAllBytes(format), StandardCharsets.ISO_8859_1);
                enabled.add(EventFormat.parse(event.split("/")[0], text));
            }
        }
        instance.set(enabling(event).file(), "1");
        formats.addAll(enabled);
    }
}
