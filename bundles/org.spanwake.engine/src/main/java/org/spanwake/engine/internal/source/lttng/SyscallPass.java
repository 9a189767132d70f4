package org.spanwake.engine.internal.source.lttng;

import java.util.function.Consumer;
import java.util.function.ToLongFunction;
import org.jspecify.annotations.Nullable;
import org.spanwake.ctf.CtfTrace;
import org.spanwake.ctf.Event;
import org.spanwake.ctf.Selection;
import org.spanwake.ctf.model.CtfException;
import org.spanwake.ctf.model.EventClass;
import org.spanwake.engine.internal.source.SyscallEvent;
import org.spanwake.engine.internal.source.SyscallSink;

/** Selects the events for a read of system calls: the calls, and the forks and state dump that name their files. */
final class SyscallPass {
    private final EventBinder events;
    private final SyscallEvents calls;
    private final SyscallSink sink;
    private final DescriptorDump dump;
    private boolean dumpEnded;

    SyscallPass(CtfTrace trace, SyscallSink sink, boolean withTracepoints) throws CtfException {
        this.sink = sink;
        events = new EventBinder(trace, null);
        dump = new DescriptorDump(sink::descriptorListed);
        calls = new SyscallEvents(events.names(), true);
        calls.bind(events, sink::entered, sink::left);
        for (EventClass type : events.classes()) {
            if (!SyscallEvents.isCall(type.name())) {
                EventFields fields = new EventFields(type, true, field -> true);
                Consumer<Event> handler = processEvent(type.name(), fields);
                if (withTracepoints) {
                    Consumer<Event> tracepoint = tracepoint(type.name(), fields);
                    handler = handler == null ? tracepoint : handler.andThen(tracepoint);
                }
                if (handler != null) {
                    events.bind(type, true, handler, fields.selection());
                }
            }
        }
    }

    Selection selection() {
        return events.selection;
    }

    boolean hasDumpEnded() {
        return dumpEnded;
    }

    private Consumer<Event> tracepoint(String name, EventFields fields) {
        // A switch belongs to the thread that it takes off the CPU, which had the CPU a moment before.
        long before = name.equals("sched_switch") ? 1 : 0;
        return event -> {
            SyscallEvent origin = calls.origin(event);
            origin.time -= before;
            sink.tracepoint(origin, event.time(), name, () -> fields.describe(event));
        };
    }

    /** Returns the handler for an event about processes or their descriptors, or null for any other event. */
    private @Nullable Consumer<Event> processEvent(String name, EventFields fields) {
        ToLongFunction<Event> pid = fields.integer("pid", -1);
        ToLongFunction<Event> table = fields.integer("file_table_address", 0);
        ToLongFunction<Event> parentPid = fields.integer("parent_pid", -1);
        ToLongFunction<Event> childPid = fields.integer("child_pid", -1);
        ToLongFunction<Event> childTid = fields.integer("child_tid", 0);
        return switch (name) {
            case "lttng_statedump_start" -> event -> dump.dumpBegan();
            case "lttng_statedump_end" -> event -> dumpEnded = true;
            case "lttng_statedump_process_state" ->
                event -> dump.processListed((int) pid.applyAsLong(event), table.applyAsLong(event));
            case DescriptorDump.EVENT -> dump.handler(fields);
            case "sched_process_fork" ->
                event -> {
                    long child = childPid.applyAsLong(event);
                    if (child == childTid.applyAsLong(event)) {
                        sink.forked(calls.origin(event), (int) parentPid.applyAsLong(event), (int) child);
                    }
                };
            default -> null;
        };
    }
}
