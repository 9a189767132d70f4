package org.spanwake.engine.internal.calls;

import static java.util.Objects.requireNonNull;

import java.io.IOException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.LongConsumer;
import java.util.function.LongUnaryOperator;
import java.util.function.ToLongFunction;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;
import org.spanwake.ctf.CtfTrace;
import org.spanwake.ctf.Event;
import org.spanwake.ctf.EventReader;
import org.spanwake.ctf.Field;
import org.spanwake.ctf.Selection;
import org.spanwake.ctf.model.CtfException;
import org.spanwake.ctf.model.EventClass;
import org.spanwake.engine.internal.hosts.Host;
import org.spanwake.engine.internal.kernel.CallEffect;
import org.spanwake.engine.internal.sync.Spans;

/** One pass over a kernel trace, which hands on each call when it ends. */
final class CallReader {
    private static final long CLONE_FILES = 0x400;

    private final CtfTrace trace;
    private final Processes processes;
    private final Callers callers;
    private final CallMatcher matcher;
    private final Selection selection = new Selection();
    private final Map<Boolean, UnnamedCalls> unnamed = new HashMap<>();
    private final Map<String, Signature> bare = new HashMap<>();

    private long last = Long.MIN_VALUE;
    private long threadless;
    private boolean dumpEnded;

    /** With {@code inside}, calls that run for a span also note the tracepoints within them. */
    CallReader(CtfTrace trace, Host host, Processes processes, boolean inside, Consumer<Call> handler)
            throws CtfException {
        this.trace = trace;
        this.processes = processes;
        Set<String> names = names(trace);
        callers = new Callers(host, processes);
        boolean closes = names.stream().map(CallEffect::entered).anyMatch("close"::equals);
        matcher = new CallMatcher(host, new Descriptors(host.kernel(), closes), handler);
        unnamed.put(false, new UnnamedCalls(UnnamedCalls.isAmd64(names)));
        unnamed.put(true, new UnnamedCalls(false));
        for (EventClass type : trace.metadata().events()) {
            String entered = CallEffect.entered(type.name());
            String left = CallEffect.left(type.name());
            if (entered != null) {
                bindEntry(type, entered);
            } else if (left != null) {
                bindExit(type, left);
            } else {
                bindOther(type, inside);
            }
        }
    }

    static Set<String> names(CtfTrace trace) {
        return trace.metadata().events().stream().map(EventClass::name).collect(Collectors.toSet());
    }

    /** Reads to the end of the first state dump. */
    void readDump(LongUnaryOperator timeBase, LongConsumer progress) throws IOException {
        EventReader reader = new EventReader(List.of(trace), timeBase, selection, gap -> {}, progress);
        boolean more = true;
        while (more && !dumpEnded) {
            more = reader.step();
        }
    }

    /** Returns how many entries and exits had no known thread. {@code end} is when the recording ends, if known. */
    long readAll(LongUnaryOperator timeBase, long end, LongConsumer progress) throws IOException {
        new EventReader(List.of(trace), timeBase, selection, gap -> {}, progress).readAll();
        callers.living().forEach(caller -> matcher.abandon(caller, Math.max(end, last)));
        return threadless;
    }

    private @Nullable Caller caller(Event event) {

        last = event.time();
        Caller caller = callers.at(event, event.time());
        threadless += caller == null ? 1 : 0;
        return caller;
    }

    private UnnamedCalls unnamedOf(EventClass type) {
        return requireNonNull(unnamed.get(type.name().startsWith("compat")));
    }

    private void bindEntry(EventClass type, String name) throws CtfException {
        Fields fields = new Fields(type, field -> true);
        int registers = name.equals("unknown") ? fields.slot("args", Field.Shape.INTEGERS) : -1;
        Peer peer = name.equals("connect") ? new Peer(fields, "dport") : null;
        int[] slots = IntStream.of(fields.scalars())
                .filter(slot -> peer == null || !Peer.FIELDS.contains(fields.name(slot)))
                .toArray();
        ToLongFunction<Event> id = fields.integer("id", -1);
        UnnamedCalls numbered = unnamedOf(type);
        // Most of the hundreds of declared calls are never made.
        Signature[] signature = new Signature[1];
        Consumer<Event> handler = event -> {
            Caller caller = caller(event);
            if (caller == null) {
                return;
            }
            Call call;
            if (registers >= 0) {
                call = matcher.begin(caller, numbered.get(id.applyAsLong(event)), event.time());
                for (int i = 0; i < call.signature.parameters.size(); i++) {
                    call.numbers[i] = i < event.length(registers) ? event.element(registers, i) : 0;
                }
            } else {
                if (signature[0] == null) {
                    signature[0] = new Signature(
                            name, IntStream.of(slots).mapToObj(fields::name).toList());
                }
                call = matcher.begin(caller, signature[0], event.time());
                for (int i = 0; i < slots.length; i++) {
                    call.texts[i] = fields.isText(slots[i]) ? event.text(slots[i]) : null;
                    call.numbers[i] = event.integer(slots[i]);
                }
                call.peer = peer == null ? "" : peer.address(event);
            }
            entered(call);
        };
        selection.add(trace, type, handler, fields.selection());
    }

    private void entered(Call call) {
        matcher.entered(call);
        if (!call.signature.returns && call.category() == Category.PROCESS) {
            callers.exit(call.caller());
            if (call.name().equals("exit_group")) {
                processes.exit(call.caller().pid());
            }
        }
    }

    private void bindExit(EventClass type, String name) throws CtfException {
        Set<String> wanted = Set.of("ret", "id", "fildes", "socket");
        Fields fields = new Fields(type, field -> wanted.contains(field) || Peer.FIELDS.contains(field));
        ToLongFunction<Event> result = fields.integer("ret", 0);
        ToLongFunction<Event> id = fields.integer("id", -1);
        int pair = Math.max(fields.slot("fildes", Field.Shape.INTEGERS), fields.slot("socket", Field.Shape.INTEGERS));
        Peer peer = name.startsWith("accept") ? new Peer(fields, "sport") : null;
        UnnamedCalls numbered = unnamedOf(type);
        boolean isUnnamed = name.equals("unknown");
        Consumer<Event> handler = event -> {
            Caller caller = caller(event);
            if (caller == null) {
                return;
            }
            Signature signature = bare.computeIfAbsent(
                    isUnnamed ? numbered.get(id.applyAsLong(event)).name : name, n -> new Signature(n, List.of()));
            Call call = matcher.end(caller, signature, event.time(), result.applyAsLong(event));
            if (call != null) {
                if (peer != null && !call.failed()) {
                    call.peer = peer.address(event);
                    call.family = peer.family(event);
                }
                boolean two = pair >= 0 && event.length(pair) == 2;
                matcher.left(call, two ? (int) event.element(pair, 0) : -1, two ? (int) event.element(pair, 1) : -1);
            }
        };
        selection.add(trace, type, handler, fields.selection());
    }

    private void bindOther(EventClass type, boolean inside) throws CtfException {
        Fields fields = new Fields(type, field -> true);
        Consumer<Event> handler = processEvent(type.name(), fields);
        if (inside) {
            // A switch is the last event of the thread that it takes off the CPU.
            long before = type.name().equals("sched_switch") ? 1 : 0;
            Consumer<Event> note = event -> {
                Caller caller = callers.at(event, event.time() - before);
                if (caller != null && caller.call.underWay && caller.call.span != Spans.NONE) {
                    caller.call.note(event.time(), type.name(), () -> fields.describe(event));
                }
            };
            handler = handler == null ? note : handler.andThen(note);
        }
        if (handler != null) {
            selection.add(trace, type, handler, fields.selection());
        }
    }

    private @Nullable Consumer<Event> processEvent(String name, Fields fields) {
        ToLongFunction<Event> pid = fields.integer("pid", -1);
        ToLongFunction<Event> table = fields.integer("file_table_address", 0);
        ToLongFunction<Event> descriptor = fields.integer("fd", -1);
        ToLongFunction<Event> flags = fields.integer("flags", 0);
        int filename = fields.slot("filename", Field.Shape.TEXT);
        return switch (name) {
            case "lttng_statedump_start" -> event -> processes.dumpBegan();
            case "lttng_statedump_end" -> event -> dumpEnded = true;
            case "lttng_statedump_process_state" ->
                event -> processes.dumpedProcess((int) pid.applyAsLong(event), table.applyAsLong(event));
            case "lttng_statedump_file_descriptor" ->
                filename < 0
                        ? null
                        : event -> processes.dumpedFile(
                                event.time(),
                                (int) pid.applyAsLong(event),
                                table.applyAsLong(event),
                                (int) descriptor.applyAsLong(event),
                                flags.applyAsLong(event),
                                event.text(filename));
            case "sched_process_fork" -> fork(fields);
            default -> null;
        };
    }

    private Consumer<Event> fork(Fields fields) {
        ToLongFunction<Event> parentPid = fields.integer("parent_pid", -1);
        ToLongFunction<Event> childPid = fields.integer("child_pid", -1);
        ToLongFunction<Event> childTid = fields.integer("child_tid", 0);
        return event -> {
            int child = (int) childPid.applyAsLong(event);
            if (child == childTid.applyAsLong(event)) {
                Caller parent = callers.at(event, event.time());
                boolean shares = parent != null
                        && parent.call.underWay
                        && parent.call.name().equals("clone")
                        && (parent.call.number("flags", 0) & CLONE_FILES) != 0;
                processes.fork(processes.table((int) parentPid.applyAsLong(event)), child, shares);
            }
        };
    }
}
