package org.spanwake.cli.procfs;

import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.Locale;

/** What procfs says of a process or a thread, whose folder this is: its ids, its namespaces and its clock. */
public record Task(Path folder) {
    public static final Task SELF = new Task(Path.of("/proc/self"));

    /** A kind of namespace, with the number that the kernel's proc_ns.h gives the host's own. */
    public enum Namespace {
        PID(0xEFFFFFFCL),
        CGROUP(0xEFFFFFFBL);

        private final long initial;

        Namespace(long initial) {
            this.initial = initial;
        }
    }

    /**
     * A task's ids in its innermost pid namespace.
     *
     * @param level how many namespaces that is below the one of procfs
     */
    public record Ids(int tid, int pid, int level) {}

    public static Task of(long pid) {
        return new Task(Path.of("/proc", Long.toString(pid)));
    }

    /** Fails if the task has ended. */
    public Ids ids() throws IOException {
        // The kernel escapes the line ends in a task's name.
        String[] lines = Files.readString(folder.resolve("status"), StandardCharsets.ISO_8859_1)
                .split("\n");
        String[] tids = ids(lines, "NSpid:\t", "Pid:\t");
        String[] pids = ids(lines, "NStgid:\t", "Tgid:\t");
        int level = Math.min(tids.length, pids.length) - 1;
        return new Ids(Integer.parseInt(tids[level]), Integer.parseInt(pids[level]), level);
    }

    /** The values of the first of some keys that is there. A kernel with no pid namespaces lacks those with NS. */
    private String[] ids(String[] lines, String... keys) throws IOException {
        for (String key : keys) {
            for (String line : lines) {
                if (line.startsWith(key)) {
                    return line.substring(key.length()).split("\t");
                }
            }
        }
        throw ended();
    }

    private IOException ended() {
        return new IOException(folder + " has ended");
    }

    /** The number of one of its namespaces, from a link such as "pid:[4026531836]". */
    public long namespace(Namespace kind) throws IOException {
        String link = Files.readSymbolicLink(folder.resolve("ns/" + kind.name().toLowerCase(Locale.ROOT)))
                .toString();
        return Long.parseLong(link.substring(link.indexOf('[') + 1, link.length() - 1));
    }

    /** Whether it is in the host's own namespace of a kind, as it is outside containers. */
    public boolean isInInitial(Namespace kind) {
        try {
            return namespace(kind) == kind.initial;
        } catch (IOException noSuchNamespaces) {
            return true;
        }
    }

    /** How many nanoseconds a process's monotonic clock is ahead of the kernel's, in a time namespace. */
    public long clockShift() throws IOException {
        try {
            // The first line is the monotonic clock's: its name, seconds and nanoseconds.
            String[] words = Files.readAllLines(folder.resolve("timens_offsets")).stream()
                    .findFirst()
                    .orElseThrow(this::ended)
                    .split(" +");
            return Long.parseLong(words[1]) * 1_000_000_000 + Long.parseLong(words[2]);
        } catch (NoSuchFileException beforeLinux56) {
            return 0;
        }
    }
}
