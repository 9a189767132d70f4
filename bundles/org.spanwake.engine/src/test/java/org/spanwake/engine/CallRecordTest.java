package org.spanwake.engine;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.io.IOException;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.spanwake.engine.internal.analysis.syscalls.SpanSyscalls;
import org.spanwake.engine.internal.io.InputException;
import org.spanwake.engine.internal.io.Progress;
import org.spanwake.engine.internal.model.spans.Spans;
import org.spanwake.engine.internal.model.syscalls.CallingThread;
import org.spanwake.engine.internal.model.syscalls.Syscall;

class CallRecordTest extends CallScenario {
    private void assertWrites(String... filesAndFlaws) throws IOException {
        assertEquals(List.of(filesAndFlaws), using(lines("write", call -> call.file + " " + call.quality())));
    }

    private static String timed(Syscall call) {
        return Scenario.ms(call.start) + "-" + Scenario.ms(call.end) + " " + call.name() + " " + call.outcome() + " "
                + call.quality();
    }

    private void dumpOld(double time, int descriptor, int flags, String name) {
        lab.event(
                time,
                1,
                "lttng_statedump_file_descriptor",
                "pid",
                1,
                "fd",
                descriptor,
                "flags",
                flags,
                "filename",
                name);
    }

    @Test
    void theDumpOfOldTracersNamesFilesByPid() throws IOException {
        dumpOld(2, 3, 0, "/var/log/a");
        write(3, 1);
        write(4, 1);
        close(3);
        assertWrites("/var/log/a", "(unresolved) unresolved");
    }

    @Test
    void aLateDumpNamesEarlierCallsUnlessTheDescriptorWasReused() throws IOException {
        write(3, 1);
        write(4, 1);
        close(4);
        open("/second", 0, 4);
        write(4, 1);
        dumpOld(50, 3, 0, "/all-along");
        dumpOld(50, 4, 0, "/second");
        assertWrites("/all-along", "(unresolved) unresolved", "/second");
    }

    @Test
    void anExecClosesWhatTheDumpMarksForIt() throws IOException {
        dumpOld(2, 3, O_CLOEXEC, "/closed");
        dumpOld(2, 4, 0, "/kept");
        call("execve", 0, "filename", "/bin/true");
        write(3, 1);
        write(4, 1);
        close(9);
        assertWrites("(unresolved) unresolved", "/kept");
    }

    @Test
    void aSlowCloseDoesNotTakeAwayTheFileThatGotItsNumber() throws IOException {
        open("/first", 0, 3);
        lab.run(2, 1, 2).enter(now, 1, "close", 3).exit(now + 5, 1, "close", 0);
        now++;
        open("/second", 0, 3);
        now += 10;
        write(3, 1);
        assertWrites("/second");
    }

    @Test
    void aFileIsUncertainAfterLostEvents() throws IOException {
        open("/before", 0, 3);
        write(3, 1);
        lab.kernel.lose(2, Lab.nanos(20), Lab.nanos(30));
        now = 40;
        write(3, 1);
        close(3);
        open("/after", 0, 3);
        write(3, 1);
        assertWrites("/before", "/before file_uncertain", "/after");
        assertTrue(warnings.get(0).startsWith("file_uncertain = 2: "), warnings.toString());
    }

    @Test
    void aFileIsUncertainWhereClosesAreNotRecorded() throws IOException {
        dumpOld(2, 3, 0, "/then");
        write(3, 1);
        assertEquals(List.of("file_uncertain"), using(lines("write", Syscall::quality)));
    }

    @Test
    void callsThatTheRecordingCutsOffAreMarked() throws IOException {
        lab.exit(5, 0, "poll", 1);
        call("getpid", 1);
        lab.enter(20, 0, "fsync", 3).run(25, 0, 2).enter(26, 0, "read", 3).run(27, 0, 1);
        lab.kernel.lose(0, Lab.nanos(30), Lab.nanos(40));
        lab.run(45, 0, 2)
                .exit(50, 0, "read", 7)
                .run(55, 0, 1)
                .exit(60, 0, "poll", 0)
                .enter(70, 0, "poll", 3);
        assertEquals(
                List.of(
                        "0-5 poll 1 no_start",
                        "10-11 getpid 1",
                        "26-50 read 7 lost_events unresolved",
                        "20-30 fsync ? no_end unresolved",
                        "40-60 poll 0 no_start",
                        "70-100000 poll ? no_end unresolved"),
                using(lines(".*", CallRecordTest::timed)));
    }

    @Test
    void errorsHaveTheirNames() throws IOException {
        IntStream.of(-1, -11, -40, -41, -110, -133, -512, -516, -4096).forEach(result -> call("getpid", result));
        assertEquals(
                List.of(
                        "EPERM",
                        "EAGAIN",
                        "ELOOP",
                        "E41",
                        "ETIMEDOUT",
                        "EHWPOISON",
                        "ERESTARTSYS",
                        "ERESTART_RESTARTBLOCK",
                        ""),
                using(lines(".*", Syscall::errno)));
    }

    @Test
    void aConnectionIsNamedByItsPeerEvenWhileInProgress() throws IOException {
        call("socket", 3, "family", 10, "type", 1);
        call("connect", -115, "fd", 3, "family", 10, "dport", 443, "v6addr", new int[] {0xfd00, 0, 0, 0, 0, 0, 0, 0x1a
        });
        write(3, 1);
        close(3);
        assertWrites("tcp to [fd00::1a]:443");
    }

    @Test
    void aCallBelongsToTheInnermostSpanAtItsStart() throws IOException {
        lab.start(9, 0, 1, "outer")
                .start(11.5, 0, 2, 1, "inner")
                .end(13.5, 0, 2)
                .end(15.5, 0, 1);
        IntStream.range(0, 4).forEach(i -> call("getpid", 1));
        assertEquals(
                List.of("outer", "inner", "outer", ""),
                using(calls -> lines(
                                ".*",
                                c -> c.span == Spans.NONE
                                        ? ""
                                        : calls.analysis().spans().operation(c.span))
                        .of(calls)));
    }

    @Test
    void aSpanKeepsItsLongestCallsInOrderWithTheirTracepoints() throws IOException {
        lab.start(9, 0, 1, "put").end(90, 0, 1);
        lab.enter(10, 0, "read", 3)
                .exit(15, 0, "read", 1)
                .enter(20, 0, "close", 3)
                .exit(21, 0, "close", 0);
        lab.enter(30, 0, "fsync", 4).block(31, 0, "issue", 64).sleep(32, 0).block(35, 0, "complete", 64);
        lab.run(40, 0, 1).exit(41, 0, "fsync", 0);
        List<SpanSyscalls.Stored> kept = using(calls -> {
            SpanSyscalls stored = SpanSyscalls.withTracepoints(calls, span -> true, Progress.NONE);
            assertEquals(3, stored.count(0));
            return stored.longest(0, 2);
        });
        assertEquals(
                List.of("read", "fsync"),
                kept.stream().map(SpanSyscalls.Stored::name).toList());
        assertEquals(
                List.of("block_rq_issue", "sched_switch"),
                kept.get(1).tracepoints().stream().map(Syscall.Tracepoint::name).toList());
        assertEquals(
                "dev=8388608, sector=64, nr_sector=8",
                kept.get(1).tracepoints().get(0).fields());
    }

    @Test
    void contextsStandInForContextSwitches() throws IOException {
        TraceWriter kernel = new TraceWriter();
        kernel.contexts("tid", "pid");
        kernel.event(10, 0, "syscall_entry_openat", "tid", 8, "pid", 7, "dfd", AT_FDCWD, "filename", "/shared");
        kernel.event(20, 1, "syscall_exit_openat", "tid", 8, "pid", 7, "ret", 3);
        kernel.event(30, 0, "syscall_entry_close", "tid", 9, "pid", 7, "fd", 3);
        kernel.event(40, 0, "syscall_exit_close", "tid", 9, "pid", 7, "ret", 0);
        kernel.write(folder, "domain = kernel; tracer_name = \"lttng-modules\";", "lab", Lab.EPOCH, 50, "");
        assertEquals(
                List.of("8 openat /shared 10", "9 close /shared 10"),
                usingWritten(lines(
                        ".*",
                        c -> c.caller.tid() + " " + c.name() + " " + c.file + " " + c.duration() + " " + c.quality())));
    }

    @Test
    void aRecordingWithoutCallsIsRefusedWithTheCommandThatAddsThem() {
        assertTrue(assertThrows(InputException.class, () -> using(calls -> calls))
                .getMessage()
                .contains("--syscall --all"));
    }

    @ParameterizedTest
    @CsvSource({
        "rocksdb:low12,rocksdb:low",
        "pool-1-thread-3,pool-1-thread",
        "GC Thread#0,GC Thread",
        "kworker/u4:1,kworker",
        "kworker/12:0H,kworker",
        "main,main",
        "1234,1234"
    })
    void threadsOfAPoolShareAGroup(String name, String group) {
        assertEquals(group, CallingThread.groupOf(name));
    }

    @Test
    void aFileIsUncertainWhereItsProcessIsNotKnown() throws IOException {
        lab.run(2, 0, 77);
        open("/mine", 0, 3);
        write(3, 1);
        close(3);
        assertWrites("/mine file_uncertain");
    }

    /** The numbers are those of the kernel's asm/unistd_64.h and asm-generic/unistd.h. */
    @ParameterizedTest
    @CsvSource({
        "open, 326, copy_file_range",
        "open, 285, fallocate",
        "reboot, 285, copy_file_range",
        "reboot, 326, unknown_326",
        "socketcall, 285, unknown_285",
        "socketcall, 437, openat2"
    })
    void aCallThatTheTracerDoesNotKnowIsNamedByItsArchitecture(String declared, int number, String name)
            throws IOException {
        lab.kernel.declare("syscall_entry_newfstatat", "dfd", 0);
        lab.kernel.declare("syscall_entry_" + declared, "dfd", 0);
        lab.event(10, 0, "syscall_entry_unknown", "id", number, "args", new int[6]);
        lab.event(11, 0, "syscall_exit_unknown", "id", number, "ret", 0);
        assertEquals(List.of(name), using(lines(".*", Syscall::name)));
    }
}
