package org.spanwake.engine.internal.source.lttng;

import com.carrotsearch.hppc.LongObjectHashMap;
import java.util.List;
import java.util.Set;
import org.spanwake.engine.internal.model.syscalls.SyscallSignature;

/**
 * Names the system calls that LTTng has no description of. It records them as {@code unknown}, with their number and
 * six registers.
 */
final class NumberedSyscalls {
    /** The architectures whose numbers are known. From Linux 5.1 on, new calls have the same number on all. */
    enum Architecture {
        AMD64,
        /** arm64 and RISC-V, which use the kernel's generic table. */
        GENERIC,
        OTHER
    }

    /** Each line has a call's number on x86-64, its generic number, its name and its parameters. */
    private static final String TABLE = """
            15 139 rt_sigreturn
            57 - fork
            58 - vfork
            158 - arch_prctl option addr
            314 274 sched_setattr pid uattr flags
            315 275 sched_getattr pid uattr size flags
            316 276 renameat2 olddfd oldname newdfd newname flags
            318 278 getrandom buf count flags
            319 279 memfd_create uname flags
            321 280 bpf cmd uattr size
            322 281 execveat dfd filename argv envp flags
            323 282 userfaultfd flags
            324 283 membarrier cmd flags
            326 285 copy_file_range fd_in off_in fd_out off_out len flags
            327 286 preadv2 fd vec vlen pos_l pos_h flags
            328 287 pwritev2 fd vec vlen pos_l pos_h flags
            332 291 statx dfd filename flags mask buffer
            333 292 io_pgetevents ctx_id min_nr nr events timeout usig
            334 293 rseq rseq rseq_len flags sig
            424 424 pidfd_send_signal pidfd sig info flags
            425 425 io_uring_setup entries params
            426 426 io_uring_enter fd to_submit min_complete flags argp argsz
            427 427 io_uring_register fd opcode arg nr_args
            434 434 pidfd_open pid flags
            435 435 clone3 uargs size
            436 436 close_range fd max_fd flags
            437 437 openat2 dfd filename how usize
            439 439 faccessat2 dfd filename mode flags
            441 441 epoll_pwait2 epfd events maxevents timeout sigmask sigsetsize
            449 449 futex_waitv waiters nr_futexes flags timeout clockid""";

    private static final List<String> REGISTERS = List.of("arg1", "arg2", "arg3", "arg4", "arg5", "arg6");

    private final LongObjectHashMap<SyscallSignature> signatures = new LongObjectHashMap<>();

    NumberedSyscalls(Architecture architecture) {
        TABLE.lines().map(line -> List.of(line.split(" "))).forEach(words -> {
            String number = words.get(architecture == Architecture.GENERIC ? 1 : 0);
            if (architecture == Architecture.OTHER ? number.equals(words.get(1)) : !number.equals("-")) {
                signatures.put(
                        Long.parseLong(number),
                        new SyscallSignature(words.get(2), words.subList(3, words.size()), true));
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
        SyscallSignature signature = signatures.get(number);
        if (signature == null) {
            signature = new SyscallSignature("unknown_" + number, REGISTERS, true);
            signatures.put(number, signature);
        }
        return signature;
    }
}
