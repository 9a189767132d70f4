package org.spanwake.engine;

import static org.junit.jupiter.api.Assertions.assertEquals;

import java.io.IOException;
import java.nio.file.Files;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.spanwake.engine.internal.analysis.Analysis;
import org.spanwake.engine.internal.analysis.findings.Finding;
import org.spanwake.engine.internal.analysis.findings.IoFindings;
import org.spanwake.engine.internal.analysis.summary.Summarizer;
import org.spanwake.engine.internal.analysis.syscalls.SyscallReader;
import org.spanwake.engine.internal.io.Progress;
import org.spanwake.engine.internal.pipeline.Pipeline;

class IoPatternTest extends CallScenario {
    private List<Finding> findings() throws IOException {
        return using(calls -> IoFindings.read(
                        calls, Summarizer.summarize(calls.analysis(), Progress.NONE), call -> {}, Progress.NONE)
                .all());
    }

    /** Each finding's id and the milliseconds that it cost. */
    private void assertFindings(String... expected) throws IOException {
        assertEquals(
                List.of(expected),
                findings().stream()
                        .map(f -> f.id() + " " + Math.round((double) f.timeLost() / Lab.MS))
                        .toList());
    }

    private void requests(int count, Runnable body) {
        for (int id = 1; id <= count; id++) {
            lab.start(now - 0.25, 0, id, "work");
            body.run();
            lab.end(now - 0.5, 0, id);
        }
    }

    private void sync(int descriptor) {
        call("fsync", 0, "fd", descriptor);
    }

    private void read(int asked, int result) {
        call("read", result, "fd", 3, "count", asked);
    }

    private void reopen(Runnable use) {
        open("/db", 0, 4);
        use.run();
        sync(4);
        close(4);
    }

    @Test
    void aFileOpenedAgainOnlyToBeSyncedCostsItsThreeCalls() throws IOException {
        open("/db", 0, 3);
        requests(5, () -> reopen(() -> {}));
        assertFindings("reopen-to-sync 15");
    }

    @ParameterizedTest
    @ValueSource(strings = {"written", "closed", "renamed", "unlinked"})
    void butNotIfItIsWrittenOrIsNoLongerTheOpenFile(String how) throws IOException {
        open("/db", 0, 3);
        switch (how) {
            case "closed" -> close(3);
            case "renamed" -> call("rename", 0, "oldname", "/db", "newname", "/db.1");
            case "unlinked" -> call("unlink", 0, "pathname", "/db");
            default -> {}
        }
        requests(5, () -> reopen(how.equals("written") ? () -> write(4, 8192) : () -> {}));
        assertFindings();
    }

    @Test
    void aSmallWriteToASynchronousFileIsItsOwnSync() throws IOException {
        open("/wal", 010000, 3);
        requests(10, () -> write(3, 100));
        assertFindings("sync-per-write 10");
    }

    @Test
    void aFewSmallSyncsAmongManyLargeOnesAreNoPattern() throws IOException {
        open("/wal", 0, 3);
        requests(
                10,
                () -> IntStream.of(100, 65_536).forEach(bytes -> {
                    write(3, bytes);
                    sync(3);
                }));
        assertFindings();
    }

    @Test
    void tinyWritesCostEveryRequestThatWaitsBehindThem() throws IOException {
        open("/log", 0, 3);
        lab.run(2, 1, 2).start(3, 1, 9, "waiter").await(4, 1, 0x10, 2);
        requests(1, () -> IntStream.range(0, 100).forEach(i -> write(3, 1)));
        lab.release(now, 0, 0x10, 2, 1).resume(now + 1, 1, 2, 0).end(now + 2, 1, 9);
        assertFindings("tiny-io 200");
    }

    @Test
    void tinyWritesAlsoCostARequestThatBeganInAnUntracedGateway() throws IOException {
        open("/log", 0, 3);
        lab.start(now - 0.25, 0, 2, 1, "work");
        IntStream.range(0, 100).forEach(i -> write(3, 1));
        lab.end(now, 0, 2).write(folder);
        Files.writeString(
                folder.resolve("gateway.json"),
                "[{\"traceId\":\"1\",\"id\":\"1\",\"name\":\"gateway\",\"timestamp\":%d,\"duration\":300000}]"
                        .formatted(Lab.EPOCH / 1000 + 5000));
        try (Pipeline pipeline = new Pipeline(List.of(folder), Progress.NONE)) {
            Analysis analysis = pipeline.analysis();
            SyscallReader calls = pipeline.syscalls(analysis);
            List<Finding> findings = IoFindings.read(
                            calls, Summarizer.summarize(analysis, Progress.NONE), call -> {}, Progress.NONE)
                    .all();
            assertEquals(100 * Lab.MS, findings.get(0).timeLost());
        }
    }

    @Test
    void smallMessagesThatAnswerEachOtherAreNotTinyIo() throws IOException {
        call("socket", 3, "family", 2, "type", 1);
        requests(
                1,
                () -> IntStream.range(0, 100).forEach(i -> {
                    write(3, 8);
                    read(8, 8);
                }));
        assertFindings();
    }

    @Test
    void shortAnswersToLargeReadsAreNotTinyIo() throws IOException {
        call("socket", 3, "family", 2, "type", 1);
        requests(1, () -> IntStream.range(0, 100).forEach(i -> read(4096, 8)));
        assertFindings();
    }

    @Test
    void drainingASocketIsNoFailure() throws IOException {
        call("socket", 3, "family", 2, "type", 1);
        requests(30, () -> IntStream.of(900, -11).forEach(result -> read(4096, result)));
        assertFindings();
    }

    @Test
    void spinningOnOneIs() throws IOException {
        call("socket", 3, "family", 2, "type", 1);
        requests(1, () -> IntStream.range(0, 31).forEach(i -> read(4096, -11)));
        assertFindings("failing-call 30");
    }

    /** Of ten requests that sync, three do so while another thread's write is in flight. */
    private void syncBeside(String neighbour, int usualWait, int waitBehind) {
        lab.thread(7, 7, neighbour).run(2, 1, 7);
        lab.event(3, 1, "syscall_entry_open", "filename", "/big.sst").exit(4, 1, "open", 3);
        for (int id = 1; id <= 10; id++) {
            double at = 100 * id;
            double done = at + 1 + (id <= 3 ? waitBehind : usualWait);
            if (id <= 3) {
                lab.enter(at - 2, 1, "write", 3).block(at - 1, 1, "issue", 999);
                lab.block(done - 0.5, 1, "complete", 999).exit(done, 1, "write", 1 << 20);
            }
            lab.start(at, 0, id, "put").enter(at + 0.2, 0, "fsync", 3).block(at + 0.5, 0, "issue", 8);
            lab.run(at + 1, 0, Lab.UNINTERRUPTIBLE, 0);
            lab.irq(done, 0, () -> lab.block(done, 0, "complete", 8).wake(done, 0, 1, 0));
            lab.run(done, 0, 1).exit(done + 0.5, 0, "fsync", 0).end(done + 1, 0, id);
        }
    }

    @Test
    void backgroundIoThatMakesSpikesIsNamedWithItsFile() throws IOException {
        syncBeside("compact-1", 2, 40);
        assertEquals(
                List.of("3 block requests of compact, for /big.sst, held up requests in the queue of 8:0,"
                        + " which cost 119 ms on critical paths (77% of all request time)."),
                findings().stream().map(Finding::summary).toList());
    }

    @Test
    void backgroundIoThatSlowsNoRequestIsNot() throws IOException {
        syncBeside("compact-1", 40, 40);
        assertFindings();
    }

    @ParameterizedTest
    @ValueSource(strings = {"jbd2/sda1-8", "kworker/1:1H"})
    void norAreThreadsThatIssueOthersIo(String name) throws IOException {
        syncBeside(name, 2, 40);
        assertFindings();
    }
}
