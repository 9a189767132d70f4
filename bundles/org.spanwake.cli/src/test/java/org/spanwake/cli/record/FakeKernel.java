package org.spanwake.cli.record;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;

/**
 * Folders that stand for procfs, sysfs and tracefs, with texts as Linux 6.12 gives them. The kernel has one CPU, no
 * event but {@code sched_switch}, and no BTF. Each file of tracefs keeps all that is written to it.
 */
final class FakeKernel {
    static final String INSTANCE = "spanwake_812_0000000a";
    static final String OTHERS_PROBE = "p:other/probe do_exit\n";

    private static final String SWITCH = """
            name: sched_switch
            ID: 300
            format:
            \tfield:unsigned short common_type;\toffset:0;\tsize:2;\tsigned:0;
            \tfield:unsigned char common_flags;\toffset:2;\tsize:1;\tsigned:0;
            \tfield:unsigned char common_preempt_count;\toffset:3;\tsize:1;\tsigned:0;
            \tfield:int common_pid;\toffset:4;\tsize:4;\tsigned:1;

            \tfield:char prev_comm[16];\toffset:8;\tsize:16;\tsigned:0;
            \tfield:pid_t prev_pid;\toffset:24;\tsize:4;\tsigned:1;
            \tfield:int prev_prio;\toffset:28;\tsize:4;\tsigned:1;
            \tfield:long prev_state;\toffset:32;\tsize:8;\tsigned:1;
            \tfield:char next_comm[16];\toffset:40;\tsize:16;\tsigned:0;
            \tfield:pid_t next_pid;\toffset:56;\tsize:4;\tsigned:1;
            \tfield:int next_prio;\toffset:60;\tsize:4;\tsigned:1;

            print fmt: ""
            """;
    private static final String HEADER_PAGE = """
            \tfield: u64 timestamp;\toffset:0;\tsize:8;\tsigned:0;
            \tfield: local_t commit;\toffset:8;\tsize:8;\tsigned:1;
            \tfield: int overwrite;\toffset:8;\tsize:1;\tsigned:1;
            \tfield: char data;\toffset:16;\tsize:4080;\tsigned:0;
            """;

    final KernelFiles files;
    final Path instance;

    FakeKernel(Path root) throws IOException {
        files = new KernelFiles(root.resolve("proc"), root.resolve("sys"), root.resolve("tracefs"));
        instance = files.tracefs().resolve("instances/" + INSTANCE);
        write(files.tracefs(), "dynamic_events", OTHERS_PROBE);
        for (String file : "free_buffer tracing_on trace_clock trace_options buffer_size_kb".split(" ")) {
            write(instance, file, "");
        }
        write(instance, "events/header_page", HEADER_PAGE);
        write(instance, "events/sched/sched_switch/format", SWITCH);
        write(instance, "events/sched/sched_switch/enable", "");
        write(instance, "per_cpu/cpu0/stats", stats(0, 0, 0));
        write(files.sys(), "devices/system/cpu/cpu0/online", "1\n");
        Path proc = files.proc();
        write(proc, "sys/kernel/hostname", "lab\n");
        write(proc, "sys/kernel/osrelease", "6.12.0\n");
        write(proc, "sys/kernel/random/boot_id", "0c9a7d8e-5a3b-4c1d-9e2f-0123456789ab\n");
        write(proc, "diskstats", " 254      32 vdc 1 0 0 0 0 0 0 0 0 0 0\n");
        write(proc, "812/task/815/stat", "815 (a) S (b) R 800" + " 0".repeat(34) + " 3 0 0\n");
        write(proc, "812/task/815/status", "Name:\ta) S (b\nNStgid:\t812\t1\nNSpid:\t815\t4\n");
        // A thread that has ended since its folder was listed.
        Files.createDirectories(proc.resolve("812/task/816"));
        link(proc, "812/ns/pid", "pid:[4026532200]");
        link(proc, "812/fd/5", "/data/audit.log");
        write(proc, "812/fdinfo/5", "pos:\t0\nflags:\t02102001\n");
    }

    static String stats(long waiting, long overwritten, long read) {
        return "entries: " + waiting + "\noverrun: " + overwritten + "\ncommit overrun: 0\nbytes: 0\n"
                + "oldest event ts:     0.000000\nnow ts:    29.446041\ndropped events: 0\nread events: " + read + "\n";
    }

    static void write(Path folder, String file, String text) throws IOException {
        Files.createDirectories(folder.resolve(file).getParent());
        Files.writeString(folder.resolve(file), text);
    }

    static void link(Path folder, String file, String target) throws IOException {
        Files.createDirectories(folder.resolve(file).getParent());
        Files.createSymbolicLink(folder.resolve(file), Path.of(target));
    }

    /**
     * Adds a page with a switch to a thread to the buffer, after some events that were overwritten. The page is as
     * large as a read, so that a read of this plain file gives one.
     */
    void switchTo(int tid, long overwritten) throws IOException {
        ByteBuffer page = ByteBuffer.wrap(CpuBuffer.newPage()).order(ByteOrder.nativeOrder());
        page.putLong(System.nanoTime()).putLong(68 | (overwritten > 0 ? 3L << 30 : 0));
        page.putInt(64 / 4).putShort((short) 300).putInt(20 + 56, tid).putLong(20 + 64, overwritten);
        Files.write(
                instance.resolve("per_cpu/cpu0/trace_pipe_raw"),
                page.array(),
                StandardOpenOption.CREATE,
                StandardOpenOption.APPEND);
        write(instance, "per_cpu/cpu0/stats", stats(1, overwritten, 0));
    }
}
