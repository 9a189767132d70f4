package org.spanwake.cli.rings;

import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** What procfs says of a process that has a ring: its ids, its threads and its clock. None of it is the ring's word. */
final class RingProcess {
    /** PROC_PID_INIT_INO in the kernel's source. */
    private static final long FIRST_PID_NAMESPACE = 0xEFFFFFFCL;

    private static final int UNKNOWN = -1;

    final RingEntry.Origin origin;

    /** How far its monotonic clock is ahead of the kernel's, in a time namespace. */
    final long clockShift;

    private final Path folder;
    private final boolean nested;

    /** Our id of each of its threads, by the id that the process sees. */
    private final Map<Integer, Integer> threads = new HashMap<>();

    private boolean mayList = true;

    RingProcess(long pid) throws IOException {
        folder = Path.of("/proc", Long.toString(pid));
        List<String> ids = ids(folder);
        nested = ids.size() > 1;
        clockShift = clockShift(folder);
        boolean seesKernelIds = pidNamespace(Path.of("/proc/self")) == FIRST_PID_NAMESPACE;
        String name = new String(Files.readAllBytes(folder.resolve("comm")), StandardCharsets.UTF_8).strip();
        origin = new RingEntry.Origin(seesKernelIds ? (int) pid : UNKNOWN, innermost(ids), pidNamespace(folder), name);
    }

    static long pidNamespace(Path process) throws IOException {
        return (Long) Files.getAttribute(process.resolve("ns/pid"), "unix:ino");
    }

    /** Reads {@code timens_offsets}, which kernels before 5.6 lack. */
    static long clockShift(Path process) throws IOException {
        try {
            // The first line is the monotonic clock's: its name, seconds and nanoseconds.
            String[] words = Files.readAllLines(process.resolve("timens_offsets")).stream()
                    .findFirst()
                    .orElseThrow(() -> new IOException(process + " has ended"))
                    .split(" +");
            return Long.parseLong(words[1]) * 1_000_000_000 + Long.parseLong(words[2]);
        } catch (NoSuchFileException e) {
            return 0;
        }
    }

    /** A task's ids, from our pid namespace inwards. The kernel escapes the line ends in its name. */
    private static List<String> ids(Path task) throws IOException {
        for (String line : Files.readString(task.resolve("status"), StandardCharsets.ISO_8859_1)
                .split("\n")) {
            if (line.startsWith("NSpid:\t")) {
                return List.of(line.substring("NSpid:\t".length()).split("\t"));
            }
        }
        return List.of(task.getFileName().toString());
    }

    private static int innermost(List<String> ids) {
        return Integer.parseInt(ids.get(ids.size() - 1));
    }

    /** Whether it is the first process of a pid namespace below ours, as a container's is. */
    boolean leadsNamespace() {
        return nested && origin.vpid() == 1;
    }

    /** Lets {@link #tid} list the threads once more. A ring full of invented ids must not cause a listing for each. */
    void allowListing() {
        mayList = true;
    }

    /** The kernel's id of one of its threads. It is -1 for one that ended before it was seen, or is not its own. */
    int tid(int vtid) {
        if (origin.pid() == UNKNOWN || vtid <= 0) {
            return UNKNOWN;
        } else if (mayList && !threads.containsKey(vtid)) {
            mayList = false;
            listThreads();
        }
        return threads.getOrDefault(vtid, UNKNOWN);
    }

    private void listThreads() {
        String[] names = folder.resolve("task").toFile().list();
        if (names == null) {
            return;
        }
        Set<Integer> known = new HashSet<>(threads.values());
        Set<Integer> living = new HashSet<>();
        for (String name : names) {
            int tid = Integer.parseInt(name);
            try {
                if (!known.contains(tid)) {
                    threads.put(nested ? innermost(ids(folder.resolve("task").resolve(name))) : tid, tid);
                }
                living.add(tid);
            } catch (IOException ended) {
                continue;
            }
        }
        threads.values().retainAll(living);
    }
}
