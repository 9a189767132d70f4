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
 * Reads the open descriptors of a state dump. From lttng-modules 2.12, a descriptor's record does not name its process,
 * but the address of a table that the records of processes name too.
 */
final class DescriptorDump {
    static final String EVENT = "lttng_statedump_file_descriptor";

    private final Consumer<ListedDescriptor> sink;

    /** By the address of a table, the processes that share it. */
    private final Map<Long, Set<Integer>> pidsByTable = new HashMap<>();

    DescriptorDump(Consumer<ListedDescriptor> sink) {
        this.sink = sink;
    }

    void processListed(int pid, long table) {
        pidsByTable.computeIfAbsent(table, unused -> new TreeSet<>()).add(pid);
    }

    /** Addresses are reused, so each dump starts afresh. */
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
            int named = (int) pid.applyAsLong(event);
            Set<Integer> holders =
                    named >= 0 ? Set.of(named) : pidsByTable.getOrDefault(table.applyAsLong(event), Set.of());
            for (int holder : filename < 0 ? Set.<Integer>of() : holders) {
                sink.accept(new ListedDescriptor(
                        event.time(),
                        holder,
                        (int) descriptor.applyAsLong(event),
                        flags.applyAsLong(event),
                        event.text(filename)));
            }
        };
    }
}
