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
    /** Calls from this number on (Linux 5.1) have the same number on every architecture. Lower ones are x86-64's. */
    private static final int FIRST_COMMON = 424;

    private static final String TABLE = """
            15 rt_sigreturn
            57 fork
            58 vfork
            158 arch_prctl option addr
            314 sched_setattr pid uattr flags
            315 sched_getattr pid uattr size flags
            316 renameat2 olddfd oldname newdfd newname flags
            318 getrandom buf count flags
            319 memfd_create uname flags
            321 bpf cmd uattr size
            322 execveat dfd filename argv envp flags
            323 userfaultfd flags
            324 membarrier cmd flags
            326 copy_file_range fd_in off_in fd_out off_out len flags
            327 preadv2 fd vec vlen pos_l pos_h flags
            328 pwritev2 fd vec vlen pos_l pos_h flags
            332 statx dfd filename flags mask buffer
            333 io_pgetevents ctx_id min_nr nr events timeout usig
            334 rseq rseq rseq_len flags sig
            424 pidfd_send_signal pidfd sig info flags
            425 io_uring_setup entries params
            426 io_uring_enter fd to_submit min_complete flags argp argsz
            427 io_uring_register fd opcode arg nr_args
            434 pidfd_open pid flags
            435 clone3 uargs size
            436 close_range fd max_fd flags
            437 openat2 dfd filename how usize
            439 faccessat2 dfd filename mode flags
            441 epoll_pwait2 epfd events maxevents timeout sigmask sigsetsize
            449 futex_waitv waiters nr_futexes flags timeout clockid""";
    private static final List<String> REGISTERS = List.of("arg1", "arg2", "arg3", "arg4", "arg5", "arg6");

    private final LongObjectHashMap<SyscallSignature> signatures = new LongObjectHashMap<>();

    NumberedSyscalls(boolean isAmd64) {
        TABLE.lines().map(line -> List.of(line.split(" "))).forEach(words -> {
            int number = Integer.parseInt(words.get(0));
            if (isAmd64 || number >= FIRST_COMMON) {
                signatures.put(number, new SyscallSignature(words.get(1), words.subList(2, words.size()), true));
            }
        });
    }

    /** The metadata does not name the architecture, but only x86-64 has both these low numbers and these calls. */
    static boolean isAmd64(Set<String> events) {
        return events.contains("syscall_entry_open")
                && events.contains("syscall_entry_newfstatat")
                && !events.contains("syscall_entry_socketcall");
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
