package org.spanwake.engine.internal.source.lttng;

import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.function.ToLongFunction;
import org.jspecify.annotations.Nullable;
import org.spanwake.ctf.Event;
import org.spanwake.ctf.Field;
import org.spanwake.ctf.model.CtfException;
import org.spanwake.ctf.model.EventClass;
import org.spanwake.engine.internal.model.syscalls.SyscallSignature;
import org.spanwake.engine.internal.source.SyscallEvent;

/** Reads the entries and exits of system calls, under the names of every tracer version. */
final class SyscallEvents {
    private static final List<String> ENTRY_PREFIXES =
            List.of("syscall_entry_", "compat_syscall_entry_", "sys_", "compat_sys_");

    /** The prefixes of exit events. Before lttng-modules 2.6 all calls share one, so the call's name is empty. */
    private static final List<String> EXIT_PREFIXES = List.of("syscall_exit_", "compat_syscall_exit_", "exit_syscall");

    private static final Set<String> RESULT_FIELDS = Set.of("ret", "id", "fildes", "socket");

    /** The address that LTTng adds to the entry of {@code connect} and to the exit of {@code accept}. */
    private static final Set<String> PEER_FIELDS = Set.of("family", "sport", "dport", "v4addr", "v6addr");

    /** Common arguments that name no file, and so are needed only where calls are listed. */
    private static final Set<String> DETAIL_FIELDS =
            Set.of("buf", "count", "vec", "vlen", "uaddr2", "val3", "rqtp", "which_clock");

    private final SyscallEvent call = new SyscallEvent();
    private final boolean withContexts;
    private final NumberedSyscalls numbered;
    private final NumberedSyscalls numberedCompat = new NumberedSyscalls(NumberedSyscalls.Architecture.OTHER);

    /**
     * The contexts, which name each event's thread, and all arguments are decoded only if {@code withContexts} is set.
     */
    SyscallEvents(Set<String> declared, boolean withContexts) {
        this.withContexts = withContexts;
        numbered = new NumberedSyscalls(NumberedSyscalls.architecture(declared));
    }

    static boolean areIn(Collection<String> declared) {
        return declared.stream().anyMatch(name -> callOf(name, ENTRY_PREFIXES) != null)
                && declared.stream().anyMatch(name -> callOf(name, EXIT_PREFIXES) != null);
    }

    /** The call that an event enters, or null. */
    static @Nullable String entered(String event) {
        return callOf(event, ENTRY_PREFIXES);
    }

    static boolean isCall(String event) {
        return callOf(event, ENTRY_PREFIXES) != null || callOf(event, EXIT_PREFIXES) != null;
    }

    private static @Nullable String callOf(String event, List<String> prefixes) {
        for (String prefix : prefixes) {
            if (event.startsWith(prefix)) {
                return event.substring(prefix.length());
            }
        }
        return null;
    }

    /** Registers handlers for entries and exits. If the trace has no exits, its entries are ignored. */
    void bind(EventBinder events, Consumer<SyscallEvent> onEntry, Consumer<SyscallEvent> onExit) throws CtfException {
        boolean hasExits = events.names().stream().anyMatch(name -> callOf(name, EXIT_PREFIXES) != null);
        for (EventClass type : events.classes()) {
            String entered = callOf(type.name(), ENTRY_PREFIXES);
            String left = callOf(type.name(), EXIT_PREFIXES);
            NumberedSyscalls byNumber = type.name().startsWith("compat") ? numberedCompat : numbered;
            if (entered != null && hasExits) {
                EventFields fields =
                        new EventFields(type, withContexts, field -> withContexts || !DETAIL_FIELDS.contains(field));
                Consumer<Event> handler = entered.equals("unknown")
                        ? numberedEntry(fields, byNumber, onEntry)
                        : new Entry(entered, fields, onEntry);
                events.bind(type, false, handler, fields.selection());
            } else if (left != null) {
                Predicate<String> wanted = field -> RESULT_FIELDS.contains(field) || PEER_FIELDS.contains(field);
                EventFields fields = new EventFields(type, withContexts, wanted);
                events.bind(type, false, exit(left, fields, byNumber, onExit), fields.selection());
            }
        }
    }

    /** Fills in when and where an event happened. */
    SyscallEvent origin(Event event) {
        call.time = event.time();
        call.cpu = Math.max(0, event.cpu());
        if (withContexts) {
            call.tid = (int) event.integer(EventFields.TID, 0);
            call.pid = (int) event.integer(EventFields.PID, -1);
            call.threadName = event.has(EventFields.PROCNAME) ? event.text(EventFields.PROCNAME) : "";
        }
        return call;
    }

    /** Makes a signature the current one, with room for its arguments. */
    private void begin(Event event, SyscallSignature signature, int arguments) {
        origin(event).signature = signature;
        if (call.numbers.length < arguments) {
            call.numbers = new long[arguments];
            call.texts = new String[arguments];
        }
    }

    /** Handles the entries of one call. Most of the hundreds of declared calls are never made, so it is set up late. */
    private final class Entry implements Consumer<Event> {
        private final String name;
        private final EventFields fields;
        private final Consumer<SyscallEvent> sink;
        private SyscallSignature signature = SyscallSignature.NONE;
        private int[] slots = {};
        private boolean[] isText = {};
        private @Nullable Function<Event, String> peer;

        Entry(String name, EventFields fields, Consumer<SyscallEvent> sink) {
            this.name = name;
            this.fields = fields;
            this.sink = sink;
        }

        private void setUp() {
            boolean connects = name.equals("connect");
            peer = connects ? peerReader(fields, "dport") : null;
            slots = fields.scalars(connects ? PEER_FIELDS : Set.of());
            isText = new boolean[slots.length];
            List<String> parameters = new ArrayList<>();
            for (int i = 0; i < slots.length; i++) {
                isText[i] = fields.isText(slots[i]);
                parameters.add(fields.name(slots[i]));
            }
            signature = new SyscallSignature(name, parameters, false);
        }

        @Override
        public void accept(Event event) {
            if (signature == SyscallSignature.NONE) {
                setUp();
            }
            begin(event, signature, slots.length);
            for (int i = 0; i < slots.length; i++) {
                call.texts[i] = isText[i] ? event.text(slots[i]) : null;
                call.numbers[i] = event.integer(slots[i]);
            }
            call.peer = peer == null ? "" : peer.apply(event);
            sink.accept(call);
        }
    }

    private Consumer<Event> numberedEntry(EventFields fields, NumberedSyscalls byNumber, Consumer<SyscallEvent> sink) {
        int registers = fields.slot("args", Field.Shape.INTEGERS);
        ToLongFunction<Event> id = fields.integer("id", -1);
        return event -> {
            SyscallSignature signature = byNumber.get(id.applyAsLong(event));
            begin(event, signature, signature.parameters.size());
            for (int i = 0; i < call.signature.parameters.size(); i++) {
                call.texts[i] = null;
                call.numbers[i] = registers >= 0 && i < event.length(registers) ? event.element(registers, i) : 0;
            }
            call.peer = "";
            sink.accept(call);
        };
    }

    private Consumer<Event> exit(
            String name, EventFields fields, NumberedSyscalls byNumber, Consumer<SyscallEvent> sink) {
        int result = fields.slot("ret", Field.Shape.INTEGER);
        ToLongFunction<Event> id = name.equals("unknown") ? fields.integer("id", -1) : null;
        int pair = Math.max(fields.slot("fildes", Field.Shape.INTEGERS), fields.slot("socket", Field.Shape.INTEGERS));
        boolean accepts = name.startsWith("accept");
        Function<Event, String> peer = accepts ? peerReader(fields, "sport") : null;
        int family = accepts ? fields.slot("family", Field.Shape.INTEGER) : -1;
        SyscallSignature[] signature = new SyscallSignature[1];
        return event -> {
            if (signature[0] == null || id != null) {
                String called = id == null ? name : byNumber.get(id.applyAsLong(event)).name;
                boolean same = signature[0] != null && signature[0].name.equals(called);
                signature[0] = same ? signature[0] : new SyscallSignature(called, List.of(), id != null);
            }
            origin(event).signature = signature[0];
            call.result = result < 0 ? 0 : event.integer(result, 0);
            call.peer = peer == null ? "" : peer.apply(event);
            call.family = family < 0 ? 0 : event.integer(family, 0);
            boolean hasPair = pair >= 0 && event.length(pair) == 2;
            call.pair[0] = hasPair ? (int) event.element(pair, 0) : -1;
            call.pair[1] = hasPair ? (int) event.element(pair, 1) : -1;
            sink.accept(call);
        };
    }

    /** Formats a peer's address and port. That is empty if the peer is not on IP, or the program did not ask for it. */
    private static Function<Event, String> peerReader(EventFields fields, String portName) {
        ToLongFunction<Event> port = fields.integer(portName, 0);
        int v4 = fields.slot("v4addr", Field.Shape.INTEGERS);
        int v6 = fields.slot("v6addr", Field.Shape.INTEGERS);
        return event -> {
            if (v4 >= 0 && event.length(v4) == 4) {
                return EventFields.join(event, v4, 4, 10, ".") + ":" + port.applyAsLong(event);
            } else if (v6 >= 0 && event.length(v6) == 8) {
                String address = EventFields.join(event, v6, 8, 16, ":").replaceFirst("(^|:)0(:0)+(:|$)", "::");
                return "[" + address + "]:" + port.applyAsLong(event);
            }
            return "";
        };
    }
}
