package org.spanwake.engine.internal.ftrace;

import java.util.List;
import java.util.stream.Collectors;
import org.spanwake.engine.internal.ftrace.FtraceConverter.Declarer;
import org.spanwake.engine.internal.ftrace.SyscallTable.Parameter;

/** The entry and exit events of one system call, with the fields that LTTng gives them. */
final class SyscallClass {
    /** What a probe adds to an event. */
    enum Addition {
        NONE,
        PATHS,
        PEER,
        PAIR
    }

    private static final String PEER = " u16 _family; be16 _%s; u8 __v4addr_length; u8 _v4addr[__v4addr_length];"
            + " u8 __v6addr_length; be16 _v6addr[__v6addr_length];";

    final int entry;
    final int exit;
    final Addition onEntry;
    final Addition onExit;

    /** For each register, the bytes of its number: 0 if it is left out, and -1 for a path. */
    final int[] sizes;

    /** @param probes the names of the probes that the recording may hold */
    SyscallClass(SyscallTable.Call call, List<String> probes, Declarer trace) {
        String name = call.name();
        if (probes.contains(Probes.PATH + name)) {
            onEntry = Addition.PATHS;
        } else {
            onEntry = name.equals("connect") && probes.contains(Probes.CONNECT) ? Addition.PEER : Addition.NONE;
        }
        if (name.matches("pipe2?|socketpair") && probes.contains(Probes.DESCRIPTOR)) {
            onExit = Addition.PAIR;
        } else {
            onExit = name.matches("accept4?") && probes.contains(Probes.ACCEPT) ? Addition.PEER : Addition.NONE;
        }
        List<Parameter> parameters =
                call.parameters().stream().limit(SyscallWriter.REGISTERS).toList();
        sizes = parameters.stream()
                .mapToInt(parameter -> !parameter.isPath() ? parameter.bytes() : onEntry == Addition.PATHS ? -1 : 0)
                .toArray();
        String fields = parameters.stream()
                .filter(parameter -> !parameter.isPath() || onEntry == Addition.PATHS)
                .map(parameter -> (parameter.isPath() ? "string" : parameter.type()) + " _" + parameter.name() + ";")
                .collect(Collectors.joining(" "));
        entry = trace.declare(
                "syscall_entry_" + name, fields + (onEntry == Addition.PEER ? PEER.formatted("dport") : ""));
        String added =
                switch (onExit) {
                    case PEER -> PEER.formatted("sport");
                    case PAIR -> name.equals("socketpair") ? " s32 _socket[2];" : " s32 _fildes[2];";
                    default -> "";
                };
        exit = trace.declare("syscall_exit_" + name, "s64 _ret;" + added);
    }
}
