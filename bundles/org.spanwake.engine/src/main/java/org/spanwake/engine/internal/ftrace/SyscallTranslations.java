package org.spanwake.engine.internal.ftrace;

import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.spanwake.engine.internal.ftrace.EventFormat.Field;
import org.spanwake.engine.internal.ftrace.FtraceConverter.Declarer;
import org.spanwake.engine.internal.ftrace.SyscallTable.Call;
import org.spanwake.engine.internal.ftrace.SyscallTable.Parameter;

/** Reads system calls, from {@code raw_syscalls} by number or from {@code syscalls} by name, and the probes on them. */
final class SyscallTranslations {
    private static final String ENTER = "sys_enter_";
    private static final String EXIT = "sys_exit_";

    /** Whether calls were recorded is told by these, so {@code raw_syscalls} declares them before they occur. */
    private static final Set<String> ALWAYS_DECLARED = Set.of("futex", "read", "write", "close");

    /** No kernel has more calls. A program may ask for any number, and the others share one class of events. */
    private static final int MAX_NUMBER = 8192;

    private final Declarer trace;
    private final TracedKernel kernel;
    private final List<EventFormat> formats;
    private final List<String> probes;
    private final @Nullable SyscallClass[] byNumber = new SyscallClass[MAX_NUMBER + 1];
    private Map<Integer, Call> table = Map.of();

    SyscallTranslations(Declarer trace, TracedKernel kernel, List<EventFormat> formats) {
        this.trace = trace;
        this.kernel = kernel;
        this.formats = formats;
        probes = formats.stream()
                .map(EventFormat::name)
                .filter(SyscallTranslations::isProbe)
                .toList();
    }

    private static boolean isProbe(String name) {
        return name.startsWith(Probes.PATH)
                || Set.of(Probes.CONNECT, Probes.ACCEPT, Probes.DESCRIPTOR).contains(name);
    }

    Optional<Translation> of(EventFormat format) {
        if (format.system().equals("raw_syscalls")) {
            return Optional.of(numbered(format));
        } else if (format.system().equals("syscalls")) {
            return Optional.of(named(format));
        }
        return isProbe(format.name()) ? Optional.of(probe(format)) : Optional.empty();
    }

    private synchronized Translation numbered(EventFormat format) {
        table = table.isEmpty() ? SyscallTable.of(kernel.machine()) : table;
        table.keySet().stream()
                .filter(number -> ALWAYS_DECLARED.contains(callOf(number).name()))
                .forEach(this::classOf);
        Field id = format.field("id");
        Field result = format.field("ret");
        Field registers = format.field("args");
        if (registers == null) {
            return (event, cpu) -> {
                // rt_sigreturn never returns. It restores other registers, so what follows it has -1 for a number.
                if (event.integer(id) != -1) {
                    cpu.calls.exit(event, classOf(event.integer(id)), true, event.integer(result));
                }
            };
        }
        int size = kernel.longBytes();
        Field[] arguments = IntStream.range(0, SyscallWriter.REGISTERS)
                .mapToObj(i -> new Field("", "", registers.offset() + i * size, size, false))
                .toArray(Field[]::new);
        return (event, cpu) -> cpu.calls.enter(event, classOf(event.integer(id)), true, arguments);
    }

    private Call callOf(int number) {
        Call known = table.get(number);
        return known != null
                ? known
                : new Call(
                        "unknown_" + (number == MAX_NUMBER ? "number" : number),
                        IntStream.rangeClosed(1, SyscallWriter.REGISTERS)
                                .mapToObj(i -> new Parameter("arg" + i, "u64"))
                                .toList());
    }

    private SyscallClass classOf(long id) {
        int number = id >= 0 && id < MAX_NUMBER ? (int) id : MAX_NUMBER;
        SyscallClass known = byNumber[number];
        return known != null ? known : addClass(number);
    }

    /** If two CPUs add the same class, the trace still declares it once. */
    private synchronized SyscallClass addClass(int number) {
        SyscallClass added = new SyscallClass(callOf(number), probes, trace);
        byNumber[number] = added;
        return added;
    }

    private Translation named(EventFormat format) {
        boolean enters = format.name().startsWith(ENTER);
        String name = format.name().replaceFirst(ENTER + "|" + EXIT, "");
        Field[] arguments = formats.stream()
                .filter(other -> other.name().equals(ENTER + name))
                .limit(1)
                .flatMap(entry -> entry.fields().stream().skip(1))
                // Recent kernels add copies of the program's memory, which are payload.
                .filter(field -> field.isNumber()
                        && field.size() >= Integer.BYTES
                        && !field.name().startsWith("__"))
                .toArray(Field[]::new);
        List<Parameter> parameters = Stream.of(arguments).map(Parameter::of).toList();
        SyscallClass call = new SyscallClass(new Call(name, parameters), probes, trace);
        Field result = format.field("ret");
        return enters
                ? (event, cpu) -> cpu.calls.enter(event, call, false, arguments)
                : (event, cpu) -> cpu.calls.exit(event, call, false, event.integer(result));
    }

    private static Translation probe(EventFormat format) {
        if (format.name().equals(Probes.DESCRIPTOR)) {
            Field descriptor = format.field("fd");
            return (event, cpu) -> cpu.calls.installed(event.tid(), (int) event.integer(descriptor));
        }
        boolean paths = format.name().startsWith(Probes.PATH);
        Field[] fields = format.fields().stream()
                .filter(field -> paths ? field.isText() : field.name().equals("sockaddr"))
                .toArray(Field[]::new);
        boolean onEntry = !format.name().equals(Probes.ACCEPT);
        return (event, cpu) -> cpu.calls.probed(event, fields, onEntry);
    }
}
