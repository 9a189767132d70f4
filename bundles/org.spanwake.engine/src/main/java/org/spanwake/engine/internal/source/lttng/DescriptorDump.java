package org.spanwake.engine.internal.source.lttng;

import java.util.HashMap;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Consumer;
import java.util.function.ToLongFunction;
import org.spanwake.ctf.Event;
import org.spanwake.ctf.Field;
import org.spanwake.engine.internal.source.ListedDescriptor;

/**
 * Reads the open descriptors that a state dump lists. From lttng-modules 2.12 on, a descriptor's event does not name
 * its process. It gives the address of a descriptor table, which the events about processes give too.
 */
final class DescriptorDump {
    static final String EVENT = "lttng_statedump_file_descriptor";

    private final Consumer<ListedDescriptor> sink;

    /** The processes that share each descriptor table, by the table's address. */
    private final Map<Long, Set<Integer>> pidsByTable = new HashMap<>();

    DescriptorDump(Consumer<ListedDescriptor> sink) {
        this.sink = sink;
    }

    void processListed(int pid, long table) {
        pidsByTable.computeIfAbsent(table, unused -> new TreeSet<>()).add(pid);
    }

    /** Forgets the previous dump, because the kernel reuses addresses. */
    void dumpBegan() {
        pidsByTable.clear();
    }

    Consumer<Event> handler(EventFields fields) {
        ToLongFunction<Event> pid = fields.integer("pid", -1);
        ToLongFunction<Event> table = fields.integer("file_table_address", 0);
        ToLongFunction<Event> descriptor = fields.integer("fd", -1);
        ToLongFunction<Event> flags = fields.integer("flags", 0);
        int filename = fields.slot("filename", Field.Shape.TEXT);
        return event -> {
            if (filename < 0) {
                return;
            }
            int statedPid = (int) pid.applyAsLong(event);
            int number = (int) descriptor.applyAsLong(event);
            Set<Integer> owners =
                    statedPid >= 0 ? Set.of(statedPid) : pidsByTable.getOrDefault(table.applyAsLong(event), Set.of());
            for (int owner : owners) {
                sink.accept(new ListedDescriptor(
                        event.time(), owner, number, flags.applyAsLong(event), event.text(filename)));
            }
        };
    }
}
