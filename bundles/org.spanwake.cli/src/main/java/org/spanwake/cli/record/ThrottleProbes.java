package org.spanwake.cli.record;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import java.io.BufferedReader;
import java.io.FileInputStream;
import java.io.IOException;
import java.io.InputStreamReader;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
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
    private static final String MARK = "spanwake-poll";
    private static final long BUFFER_BYTES = 512 << 10;

    private final KernelFiles kernel;
    private final TracefsInstance instance;
    private @Nullable BufferedReader pipe;
    private List<String> misses = List.of();

    ThrottleProbes(KernelFiles kernel) {
        this.kernel = kernel;
        instance = new TracefsInstance(kernel);
    }

    /** Starts the probes. It fails unless this is root, on a kernel with kprobes and BTF. */
    void start() throws IOException {
        KernelTypes types = kernel.types();
        // The low half of a cgroup's id is the inode number of its folder.
        String arguments = " group=+%d(+%d(+%d($arg1))):u32 queue=+%d($arg2):u32";
        arguments = String.format(
                Locale.ROOT,
                arguments,
                types.offset("kernfs_node", "id"),
                types.offset("cgroup", "kn"),
                types.offset("task_group", "css") + types.offset("cgroup_subsys_state", "cgroup"),
                types.offset("rq", "cpu"));
        instance.create(BUFFER_BYTES);
        // The kernel counts misses by the event's name alone, so that has the group's in it.
        String probe = "p:" + instance.name + "/" + instance.name;
        instance.define(probe + "_throttle tg_throttle_down" + arguments);
        instance.define(probe + "_unthrottle tg_unthrottle_up" + arguments);
        instance.set("events/" + instance.name + "/enable", "1");
        instance.set("tracing_on", "1");
        pipe = new BufferedReader(new InputStreamReader(
                new FileInputStream(instance.file("trace_pipe").toFile()), StandardCharsets.ISO_8859_1));
        misses = countMisses();
    }

    /** Hands over all events up to now. It writes a mark and reads as far as that, and so never waits for an event. */
    void poll(ThrottleTracker tracker) throws IOException {
        instance.set("trace_marker", MARK);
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
        return Files.readAllLines(kernel.tracefs().resolve("kprobe_profile"), StandardCharsets.ISO_8859_1).stream()
                .filter(line -> line.contains(instance.name))
                .map(line -> line.substring(line.lastIndexOf(' ')))
                .toList();
    }

    @Override
    public void close() throws IOException {
        if (pipe != null) {
            pipe.close();
        }
        instance.close();
    }
}
