package org.spanwake.engine.internal.track.syscalls;

import com.carrotsearch.hppc.IntHashSet;
import java.util.HashMap;
import java.util.Map;
import org.spanwake.engine.internal.source.ListedDescriptor;

/** The descriptor table of each process of a host, from the state dump and through forks. */
final class ProcessTables {
    private final Map<Object, DescriptorTable> tables = new HashMap<>();

    private final IntHashSet forked = new IntHashSet();

    /** What the dump shows of descriptors that no call before it had touched, and so were open from the start. */
    private final Map<Object, DescriptorTable> initial = new HashMap<>();

    /** The tables as they were when the recording began, going by the state dump that this has read. */
    ProcessTables rewound() {
        ProcessTables start = new ProcessTables();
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

    void list(ListedDescriptor listed) {
        if (!table(listed.pid()).isTouched(listed.descriptor()) && !forked.contains(listed.pid())) {
            initial.computeIfAbsent(listed.pid(), key -> new DescriptorTable()).list(listed);
        }
        table(listed.pid()).list(listed);
    }
}
