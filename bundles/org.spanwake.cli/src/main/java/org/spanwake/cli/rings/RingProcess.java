package org.spanwake.cli.rings;

import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;
import org.spanwake.cli.procfs.Task;

/** What procfs says of a process that has a ring: its ids, its threads and its clock. None of it is the ring's word. */
final class RingProcess {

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
        Task task = Task.of(pid);
        folder = task.folder();
        Task.Ids ids = task.ids();
        nested = ids.level() > 0;
        clockShift = task.clockShift();
        int kernelPid = Task.SELF.isInInitial(Task.Namespace.PID) ? (int) pid : UNKNOWN;
        String name = new String(Files.readAllBytes(folder.resolve("comm")), StandardCharsets.UTF_8).strip();
        origin = new RingEntry.Origin(kernelPid, ids.pid(), task.namespace(Task.Namespace.PID), name);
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
                    threads.put(
                            nested
                                    ? new Task(folder.resolve("task/" + name))
                                            .ids()
                                            .tid()
                                    : tid,
                            tid);
                }
                living.add(tid);
            } catch (IOException ended) {
                continue;
            }
        }
        threads.values().retainAll(living);
    }
}
