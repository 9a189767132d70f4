package org.spanwake.cli.record;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import java.io.BufferedReader;
import java.io.FileInputStream;
import java.io.IOException;
import java.io.InputStreamReader;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.List;
import java.util.Locale;
import org.jspecify.annotations.Nullable;

/**
 * Probes the kernel's throttling of cgroups through tracefs. LTTng's probes cannot record arguments, and so cannot tell
 * which group or CPU an event is about.
 *
 * <p>The kernel calls the two probed functions for a throttled group and for each one below it, and never inlines them.
 * {@code throttle_cfs_rq} and {@code unthrottle_cfs_rq} would not do: both can return without having done anything.
 */
final class ThrottleProbes implements AutoCloseable {
    private static final Path TRACEFS = Path.of("/sys/kernel/tracing");
    private static final String MARK = "spanwake-poll";

    private final String name;
    private final Path instance;
    private final Process remover;
    private @Nullable BufferedReader pipe;
    private List<String> misses = List.of();

    /** The probes are removed on closing, or if this process is killed. */
    ThrottleProbes(String session) throws IOException {
        name = session.replace('-', '_');
        instance = TRACEFS.resolve("instances").resolve(name);
        // An instance cannot be removed until the killed process has closed its files.
        remover = Lttng.atExit("cd " + TRACEFS + " || exit; for try in 1 2 3; do [ -d " + instance
                + " ] || break; rmdir "
                + instance + " || sleep 1; done; for event in throttle unthrottle; do echo -:" + name + "/" + name
                + "_$event >> kprobe_events; done");
    }

    /** Starts the probes. It fails unless this is root, on a kernel with kprobes and BTF. */
    void start() throws IOException {
        KernelTypes types = new KernelTypes(Path.of("/sys/kernel/btf/vmlinux"));
        // The low half of a cgroup's id is the inode number of its folder.
        String arguments = " group=+%d(+%d(+%d($arg1))):u32 queue=+%d($arg2):u32";
        arguments = String.format(
                Locale.ROOT,
                arguments,
                types.offset("kernfs_node", "id"),
                types.offset("cgroup", "kn"),
                types.offset("task_group", "css") + types.offset("cgroup_subsys_state", "cgroup"),
                types.offset("rq", "cpu"));
        String define = "echo 'p:" + name + "/" + name + "_%s %s" + arguments + "' >> kprobe_events";
        Lttng.Result result = Lttng.shell(String.join(
                " && ",
                "{ [ -e " + TRACEFS + "/trace ] || mount -t tracefs nodev " + TRACEFS + "; }",
                "cd " + TRACEFS,
                define.formatted("throttle", "tg_throttle_down"),
                define.formatted("unthrottle", "tg_unthrottle_up"),
                "mkdir " + instance,
                "cd " + instance,
                "echo 512 > buffer_size_kb",
                "echo mono > trace_clock",
                "for option in noraw nohex nobin nolatency-format context-info overwrite; do echo $option >"
                        + " trace_options; done",
                "echo 1 > events/" + name + "/enable"));
        if (!result.ok()) {
            throw new IOException(result.output().strip());
        }
        pipe = new BufferedReader(new InputStreamReader(
                new FileInputStream(instance.resolve("trace_pipe").toFile()), StandardCharsets.ISO_8859_1));
        misses = countMisses();
    }

    /** Hands over all events up to now. It writes a mark and reads as far as that, and so never waits for an event. */
    void poll(ThrottleTracker tracker) throws IOException {
        Files.writeString(instance.resolve("trace_marker"), MARK, StandardOpenOption.WRITE);
        String line = requireNonNull(pipe).readLine();
        for (; line != null && !line.endsWith(": " + MARK); line = pipe.readLine()) {
            tracker.add(line);
        }
        // A probe does not fire in an interrupt that came during another probe.
        List<String> before = misses;
        misses = countMisses();
        tracker.mark(requireNonNullElse(line, ""), misses.equals(before));
    }

    private List<String> countMisses() throws IOException {
        return Files.readAllLines(TRACEFS.resolve("kprobe_profile"), StandardCharsets.ISO_8859_1).stream()
                .filter(line -> line.contains(name))
                .map(line -> line.substring(line.lastIndexOf(' ')))
                .toList();
    }

    @Override
    public void close() throws IOException {
        if (pipe != null) {
            pipe.close();
        }
        remover.getOutputStream().close();
        remover.onExit().join();
    }
}
