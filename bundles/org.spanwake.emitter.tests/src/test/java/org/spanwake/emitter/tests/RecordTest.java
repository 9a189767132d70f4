package org.spanwake.emitter.tests;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertTrue;
import static org.junit.jupiter.api.Assumptions.assumeTrue;
import static org.spanwake.emitter.tests.Programs.AGENT;
import static org.spanwake.emitter.tests.Programs.SPANWAKE;
import static org.spanwake.emitter.tests.Programs.classPath;
import static org.spanwake.emitter.tests.Programs.java;
import static org.spanwake.emitter.tests.Programs.lttng;
import static org.spanwake.emitter.tests.Programs.record;
import static org.spanwake.emitter.tests.Programs.run;
import static org.spanwake.emitter.tests.Programs.start;

import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Collections;
import java.util.List;
import java.util.Locale;
import java.util.stream.Stream;
import org.apache.commons.io.file.PathUtils;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.spanwake.emitter.tests.Programs.Running;

/** {@code spanwake record} as a process, against a real session daemon. */
class RecordTest {
    @RegisterExtension
    static final Daemon DAEMON = new Daemon();

    private Path folder;
    private String before;

    private static String sessionsAndTriggers() throws Exception {
        return lttng("--mi", "xml", "list").out() + lttng("list-triggers").out();
    }

    @BeforeEach
    void lookAround(@TempDir Path parent) throws Exception {
        folder = parent.resolve("it's a folder");
        before = sessionsAndTriggers();
    }

    @AfterEach
    void nothingIsLeftBehind() throws Exception {
        assertEquals(before, sessionsAndTriggers());
    }

    private static List<String> server(Object... options) throws Exception {
        return java(List.of(options), "-cp", classPath(), "sample.Server");
    }

    private List<Path> snapshots() throws Exception {
        try (Stream<Path> entries = Files.list(folder)) {
            return entries.filter(Files::isDirectory).sorted().toList();
        }
    }

    @Test
    void theCommandKeepsItsStatusOutputAndEnvironmentAndTheUserTheirSession() throws Exception {
        lttng("create", "spanwake-users-own", "--no-output");
        try {
            Running recorder = run(
                    "LC_ALL=C",
                    "JAVA_TOOL_OPTIONS=-Xss1m",
                    record(folder, "--", "sh", "-c", "echo $LC_ALL $JAVA_TOOL_OPTIONS; exit 42"));
            assertEquals(42, recorder.status());
            assertTrue(recorder.out().matches("C \"?-javaagent:.*spanwake-agent.jar\"? .*-Xss1m\n"), recorder.out());
            assertTrue(lttng("status").out().contains("spanwake-users-own"));
        } finally {
            assertEquals(0, lttng("destroy", "spanwake-users-own").status());
        }
    }

    @Test
    void aRunningServiceIsRecordedOnlyMeanwhile() throws Exception {
        try (Running server = start(server(AGENT))) {
            server.serve("before", 0, 1);
            try (Running recorder = start(record(folder))) {
                recorder.awaitNotice("recording to");
                server.serve("during", 0, 20_000);
                recorder.signal("INT");
                assertEquals(0, recorder.status());
                assertTrue(recorder.err().contains("no event was lost"), recorder.err());
            }
            server.serve("after", 0, 1);
        }
        assertEquals(Collections.nCopies(20_000, "during"), SyncEvents.ended(folder));
    }

    @Test
    void theDurationEndsTheRecordingButNotTheCommand() throws Exception {
        try (Running recorder = start(record(folder, "--duration", "200ms", "--", "sh", "-c", "read x; exit 3"))) {
            recorder.awaitNotice("waiting for the command");
            assertEquals(before, sessionsAndTriggers());
            recorder.process().getOutputStream().close();
            assertEquals(3, recorder.status());
        }
    }

    @Test
    void aSignalIsPassedOnToTheCommand() throws Exception {
        try (Running recorder = start(record(folder, "--", "sh", "-c", "echo up >&2; exec sleep 100"))) {
            recorder.awaitNotice("up\n");
            recorder.signal("TERM");
            assertEquals(128 + 15, recorder.status());
            assertTrue(recorder.err().contains("no sync event was recorded"), recorder.err());
        }
    }

    private void assertNoSyncEvent(Running recorder, String reason) throws Exception {
        assertEquals(0, recorder.status(), recorder.err());
        assertTrue(recorder.err().contains("no sync event was recorded"), recorder.err());
        assertTrue(recorder.err().contains(reason), recorder.err());
        assertFalse(recorder.err().contains("no event was lost"), recorder.err());
    }

    @ParameterizedTest
    @ValueSource(strings = {"--no-summary", "--snapshot-on-slow=1h"})
    void aRecordingWithNoSyncEventSaysWhy(String mode) throws Exception {
        Path other = folder.getParent();
        assertNoSyncEvent(run(record(other.resolve("a"), mode, "--", "true")), "started no JVM");
        assertNoSyncEvent(run(record(other.resolve("b"), mode, "--duration=100ms")), "must be started with -javaagent");
        assertNoSyncEvent(run(record(other.resolve("c"), mode, "--", server())), "saw no sampled span");
        try (Running recorder = start(record(folder, mode, "--", server()))) {
            recorder.serve("one", 0, 1);
            recorder.process().getOutputStream().close();
            assertEquals(0, recorder.status());
            assertFalse(recorder.err().contains("no sync event"), recorder.err());
        }
    }

    /** Records with a script in front of lttng, which imitates versions that are later than the installed one. */
    private Running recordBehind(String script, String mode) throws Exception {
        Path lttng = Files.writeString(
                folder.resolveSibling("lttng"), "#!/bin/sh\n" + script + "\nPATH=${PATH#*:} exec lttng \"$@\"\n");
        assertTrue(lttng.toFile().setExecutable(true));
        return run("PATH=" + lttng.getParent() + ":" + System.getenv("PATH"), record(folder, mode, "--", "true"));
    }

    /** The consumer daemon of LTTng 2.16 dies when /dev/shm is full, and these commands then fail. */
    @ParameterizedTest
    @ValueSource(strings = {"--no-summary", "--snapshot-on-slow=1h"})
    void aSessionThatHasLostItsConsumerHasFailed(String mode) throws Exception {
        Running recorder = recordBehind("case $2 in --mi | snapshot) echo 'Error: Failed' >&2; exit 1; esac", mode);
        assertEquals(1, recorder.status(), recorder.err());
        assertTrue(recorder.err().contains("Enlarge /dev/shm"), recorder.err());
    }

    @Test
    void lttngsWarningsArePassedOn() throws Exception {
        Running recorder = recordBehind(
                "[ $2 != start ] || echo 'Warning: The estimated minimum shared memory size is too large' >&2",
                "--no-summary");
        assertEquals(
                List.of("spanwake: LTTng warns: The estimated minimum shared memory size is too large"),
                recorder.notices().stream()
                        .filter(line -> line.contains("warns"))
                        .toList());
    }

    @Test
    void evenAKilledRecorderDestroysItsSessions() throws Exception {
        try (Running recorder = start(record(folder, "--snapshot-on-slow", "1s"))) {
            recorder.awaitNotice("waiting for slow requests");
            assertFalse(before.equals(sessionsAndTriggers()));
            recorder.signal("KILL");
            Programs.await("the sessions to go", () -> before.equals(sessionsAndTriggers()));
        }
    }

    @Test
    void lossesAreReportedAsTheEventsThatAreMissing() throws Exception {
        try (Running recorder = start(record(folder, "--buffer-size", "64k", "--", server()))) {
            recorder.serve("first", 0, 1);
            // A consumer that falls behind, for certain.
            DAEMON.signalConsumers("STOP");
            try {
                recorder.serve("flood", 0, 5000);
            } finally {
                DAEMON.signalConsumers("CONT");
            }
            recorder.process().getOutputStream().close();
            assertEquals(0, recorder.status());
            int missing = 4 * 5001 - SyncEvents.read(folder).size();
            assertTrue(missing > 10_000);
            assertTrue(
                    recorder.err().contains(String.format(Locale.ROOT, "discarded %,d events", missing)),
                    missing + " " + recorder.err());
        }
    }

    @Test
    void aSlowRequestSavesASnapshotAndThenNoneForTheHoldOff() throws Exception {
        try (Running recorder = start(record(folder, "--snapshot-on-slow", "1s", "--hold-off", "1h", "--", server()))) {
            recorder.serve("fast", 10, 3);
            recorder.serve("slow", 1100, 1);
            recorder.awaitNotice("a request was slow");
            recorder.serve("held-off", 1100, 1);
            recorder.process().getOutputStream().close();
            assertEquals(0, recorder.status());
        }
        assertEquals(1, snapshots().size());
        assertEquals(List.of("fast", "fast", "fast", "slow"), SyncEvents.ended(folder));
    }

    @Test
    void afterTheHoldOffOnlyAnotherSlowRequestSavesASnapshot() throws Exception {
        try (Running recorder = start(record(folder, "--snapshot-on-slow=1s", "--hold-off=1ms", "--", server()))) {
            recorder.serve("slow", 1100, 1);
            recorder.awaitNotice("a request was slow");
            recorder.serve("fast", 100, 15);
            recorder.process().getOutputStream().close();
            assertEquals(0, recorder.status());
        }
        assertEquals(1, snapshots().size());
    }

    @Test
    void snapshotsStopAtTheDiskCap() throws Exception {
        try (Running server = start(server(AGENT));
                Running recorder = start(record(
                        folder, "--snapshot-on-slow=100ms", "--hold-off=100ms", "--max-disk=4M", "--buffer-size=2M"))) {
            recorder.awaitNotice("waiting for slow requests");
            server.serve("fill", 0, 5000);
            for (int i = 0; recorder.process().isAlive() && i < 60; i++) {
                server.serve("slow-" + i, 150, 1);
            }
            assertEquals(0, recorder.status(), recorder.err());
            assertTrue(recorder.err().contains("would exceed --max-disk"), recorder.err());
        }
        assertTrue(snapshots().size() >= 2);
        // Each snapshot lists the pauses for those before it, below a header.
        try (Stream<Path> files = Files.walk(snapshots().get(1))) {
            Path pauses = files.filter(file -> file.endsWith("pauses.csv"))
                    .findFirst()
                    .orElseThrow();
            assertEquals(2, Files.readAllLines(pauses).size());
        }
        assertTrue(PathUtils.sizeOfDirectory(folder) <= 4 << 20);
        // The snapshots overlap, and still each span is read once.
        List<String> slow = SyncEvents.ended(folder).stream()
                .filter(name -> name.startsWith("slow"))
                .toList();
        assertTrue(slow.size() >= 2);
        assertEquals(slow.stream().distinct().toList(), slow);
    }

    @Test
    void theDryRunDoesNothingAndItsScriptRecords() throws Exception {
        Running dry = run(record(folder, "--dry-run", "--", java("-cp", classPath(), "sample.OtelApp", "plain")));
        assertFalse(Files.exists(folder));
        assertEquals(0, run("sh", "-ec", dry.out()).status());
        assertEquals(List.of("pay by card", "order"), SyncEvents.ended(folder));
    }

    private void assertRefused(Running recorder, String remedy) throws Exception {
        assertEquals(1, recorder.status(), recorder.err());
        assertTrue(recorder.err().contains(remedy), recorder.err());
        assertEquals("", recorder.out());
        assertFalse(Files.exists(folder));
    }

    @Test
    void missingToolsGetTheirRemedy() throws Exception {
        assertRefused(
                run(
                        "PATH=/nowhere",
                        java("-cp", Programs.HOME + "/lib/*", "org.spanwake.cli.Main", "record", "--no-kernel"),
                        "--tracer=lttng",
                        "-o",
                        folder),
                "apt install lttng-tools");
        assertRefused(run(record(folder, "--", "no-such-program")), "no-such-program: no such program");
    }

    /** Our own daemon was started with --no-kernel, and so refuses as one without modules does. */
    @Test
    void aDaemonThatCannotTraceTheKernelGetsItsRemedy() throws Exception {
        DAEMON.assumeOwn();
        assertRefused(
                run(SPANWAKE, "record", "--tracer=lttng", "-o", folder, "--", "echo", "ran"),
                run("id", "-u").out().equals("0\n") ? "apt install lttng-modules-dkms" : "usermod -aG tracing");
    }

    /** The tracefs that it then tries is a folder that is not there. */
    @Test
    void aDaemonThatCannotTraceTheKernelIsPassedOver() throws Exception {
        DAEMON.assumeOwn();
        assertRefused(
                run(
                        "TRACEFS_PATH=" + folder.resolveSibling("none"),
                        SPANWAKE,
                        "record",
                        "-o",
                        folder,
                        "--",
                        "echo",
                        "ran"),
                "using --tracer tracefs, because LTTng's session daemon cannot trace the kernel");
    }

    @Test
    void onlyTheFollowedServiceIsRecordedAndUntilItEnds() throws Exception {
        try (Running followed = start(server(AGENT));
                Running other = start(server(AGENT))) {
            followed.serve("before", 0, 1);
            other.serve("before", 0, 1);
            try (Running recorder = start(record(
                    folder, "--tracer=tracefs", "--pid", followed.process().pid()))) {
                recorder.awaitNotice("recording to");
                other.serve("other", 0, 1);
                followed.serve("followed", 0, 2);
                followed.process().getOutputStream().close();
                assertEquals(0, recorder.status(), recorder.err());
            }
        }
        assertEquals(List.of("followed", "followed"), SyncEvents.ended(folder));
    }

    @Test
    void theCommandRunsAsTheGivenUser() throws Exception {
        assumeTrue(run("id", "-u").out().equals("0\n"), "only root can change its user");
        Running recorder =
                run(record(folder, "--user=nobody", "--no-agent", "--", "sh", "-c", "id -un; id -G; echo $USER"));
        assertEquals("nobody\n" + run("id", "-G", "nobody").out() + "nobody\n", recorder.out());
    }

    @Test
    void ringsAloneTriggerSnapshotsThatDoNotOverlap() throws Exception {
        try (Running recorder =
                start(record(folder, "--tracer=tracefs", "--snapshot-on-slow=1s", "--hold-off=1ms", "--", server()))) {
            recorder.serve("first", 1100, 1);
            recorder.awaitNotice("a request was slow");
            recorder.serve("second", 1100, 1);
            recorder.process().getOutputStream().close();
            assertEquals(0, recorder.status());
        }
        assertEquals(2, snapshots().size());
        assertEquals(List.of("first", "second"), SyncEvents.ended(folder));
    }
}
