package org.spanwake.engine.internal.calls;

import com.carrotsearch.hppc.IntHashSet;
import com.carrotsearch.hppc.LongObjectHashMap;
import com.carrotsearch.hppc.cursors.IntCursor;
import java.util.HashMap;
import java.util.Map;

/** The descriptor table of each process of a host, from the state dump and through forks. */
final class Processes {
    private final Map<Object, DescriptorTable> tables = new HashMap<>();
    private final LongObjectHashMap<IntHashSet> pidsByTable = new LongObjectHashMap<>();
    private final IntHashSet forked = new IntHashSet();

    /** What the dump shows of descriptors that no call before it had touched, and so were open from the start. */
    private final Map<Object, DescriptorTable> initial = new HashMap<>();

    /** The tables as they were when the recording began, going by the state dump that this has read. */
    Processes rewound() {
        Processes start = new Processes();
        start.tables.putAll(initial);
        return start;
    }

    /** A process is known by its pid, or else by any object that its threads share. */
    DescriptorTable table(Object process) {
        return tables.computeIfAbsent(process, key -> new DescriptorTable());
    }

    void fork(DescriptorTable parent, int child, boolean sharesTable) {
        tables.put(child, sharesTable ? parent : parent.copy());
        forked.add(child);
    }

    void exit(int pid) {
        tables.remove(pid);
        forked.remove(pid);
    }

    void dumpBegan() {
        pidsByTable.clear();
    }

    /** From lttng-modules 2.12, a descriptor's record names the address of its table, and not its process. */
    void dumpedProcess(int pid, long tableAddress) {
        if (!pidsByTable.containsKey(tableAddress)) {
            pidsByTable.put(tableAddress, new IntHashSet());
        }
        pidsByTable.get(tableAddress).add(pid);
    }

    /** {@code pid} is negative where the record has the table's address. */
    void dumpedFile(long time, int pid, long tableAddress, int descriptor, long flags, String name) {
        IntHashSet pids = pid >= 0 ? IntHashSet.from(pid) : pidsByTable.getOrDefault(tableAddress, new IntHashSet());
        for (IntCursor holder : pids) {
            DescriptorTable table = table(holder.value);
            if (!table.isTouched(descriptor) && !forked.contains(holder.value)) {
                initial.computeIfAbsent(holder.value, key -> new DescriptorTable())
                        .put(descriptor, Descriptors.slot(OpenFile.dumped(name), flags, time));
            }
            OpenFile dumped = OpenFile.dumped(name);
            OpenFile known = table.get(descriptor).file();
            // Calls tell more of a socket than its inode does.
            boolean keep = known != null && known.kind == OpenFile.Kind.SOCKET && dumped.kind == known.kind;
            long seen = keep ? table.get(descriptor).seen() : time;
            table.put(descriptor, Descriptors.slot(keep ? known : dumped, flags, seen));
        }
    }
}
