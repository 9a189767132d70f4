package org.spanwake.engine.internal.track.syscalls;

import com.carrotsearch.hppc.IntHashSet;
import java.util.HashMap;
import java.util.Map;
import org.spanwake.engine.internal.source.ListedDescriptor;

/** Keeps the descriptor table of each of a host's processes, starting from the state dump and following forks. */
final class ProcessTables {
    private final Map<Object, DescriptorTable> tables = new HashMap<>();

    private final IntHashSet forked = new IntHashSet();

    /** The descriptors that were open from the start: those that the dump lists and no earlier call touched. */
    private final Map<Object, DescriptorTable> initial = new HashMap<>();

    /** The tables as they were when the recording began, according to the state dump that has been read. */
    ProcessTables atStart() {
        ProcessTables start = new ProcessTables();
        start.tables.putAll(initial);
        return start;
    }

    /** The table of a process. The key is its pid or, if that is not known, any object that its threads share. */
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
