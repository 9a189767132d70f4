package org.spanwake.engine.internal.source.lttng;

import com.carrotsearch.hppc.LongObjectHashMap;
import java.util.List;
import java.util.Set;
import org.spanwake.engine.internal.ftrace.SyscallTable;
import org.spanwake.engine.internal.model.syscalls.SyscallSignature;

/**
 * Names the system calls that LTTng has no description of. It records them as {@code unknown}, with their number and
 * six registers.
 */
final class NumberedSyscalls {
    /** The architectures whose numbers are known, each with the name of a machine that has them. */
    enum Architecture {
        AMD64("x86_64"),
        /** arm64 and RISC-V, which use the kernel's generic table. */
        GENERIC("aarch64"),
        /** Only the calls from {@link #FIRST_COMMON} on are known. */
        OTHER("x86_64");

        private final String machine;

        Architecture(String machine) {
            this.machine = machine;
        }
    }

    /** From Linux 5.1 on, new calls have the same number on all architectures. */
    private static final int FIRST_COMMON = 424;

    private static final List<String> REGISTERS = List.of("arg1", "arg2", "arg3", "arg4", "arg5", "arg6");

    private final LongObjectHashMap<SyscallSignature> signatures = new LongObjectHashMap<>();

    private final Architecture architecture;

    NumberedSyscalls(Architecture architecture) {
        this.architecture = architecture;
    }

    /** Reads the table on first use, since most recordings have no such call. */
    private void load() {
        SyscallTable.of(architecture.machine).forEach((number, call) -> {
            if (architecture != Architecture.OTHER || number >= FIRST_COMMON) {
                List<String> parameters = call.parameters().stream()
                        .map(SyscallTable.Parameter::name)
                        .toList();
                signatures.put(number, new SyscallSignature(call.name(), parameters, true));
            }
        });
    }

    /** The metadata does not name the architecture, but the calls that it declares tell. */
    static Architecture architecture(Set<String> events) {
        if (!events.contains("syscall_entry_newfstatat") || events.contains("syscall_entry_socketcall")) {
            return Architecture.OTHER;
        } else if (events.contains("syscall_entry_open")) {
            return Architecture.AMD64;
        }
        // A call that nothing makes shows that all are declared, and so that there really is no open.
        return events.contains("syscall_entry_reboot") ? Architecture.GENERIC : Architecture.OTHER;
    }

    SyscallSignature get(long number) {
        if (signatures.isEmpty()) {
            load();
        }
        SyscallSignature signature = signatures.get(number);
        if (signature == null) {
            signature = new SyscallSignature("unknown_" + number, REGISTERS, true);
            signatures.put(number, signature);
        }
        return signature;
    }
}
