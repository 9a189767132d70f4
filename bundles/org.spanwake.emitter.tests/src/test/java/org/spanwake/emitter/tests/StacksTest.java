package org.spanwake.emitter.tests;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertTrue;
import static org.spanwake.emitter.tests.Programs.AGENT;
import static org.spanwake.emitter.tests.Programs.classPath;
import static org.spanwake.emitter.tests.Programs.java;
import static org.spanwake.emitter.tests.Programs.start;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import jdk.jfr.consumer.RecordedEvent;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.spanwake.emitter.tests.Programs.Running;

/** JFR under {@code spanwake record}, with real JVMs. The JDK's own reader checks the files. */
class StacksTest {
    private static final String SECRET = "correct-horse-battery-staple";

    @TempDir
    Path scratch;

    private Path folder;

    @BeforeEach
    void chooseFolder() {
        folder = scratch.resolve("recording");
    }

    /** A JVM that is killed leaves JFR's repository behind. */
    private List<String> app(Object... options) throws Exception {
        return java("-Djava.io.tmpdir=" + scratch, List.of(options), "-cp", classPath(), "sample.Profiled");
    }

    private List<String> record(Object... arguments) {
        return Programs.recordStacks(folder, "--tracer=tracefs", List.of(arguments));
    }

    private Running attach(Running app, Object... options) throws Exception {
        Running recorder = start(record("--pid", app.process().pid(), List.of(options)));
        recorder.awaitNotice("(Ctrl-C ends it)");
        return recorder;
    }

    private static void end(Running running) throws Exception {
        running.process().getOutputStream().close();
        assertEquals(0, running.status(), running.err());
    }

    private static void interrupt(Running recorder) throws Exception {
        recorder.signal("INT");
        assertEquals(0, recorder.status(), recorder.err());
    }

    private static List<RecordedEvent> parks(Path folder) throws Exception {
        return JfrEvents.read(folder, "jdk.ThreadPark").stream()
                .filter(park -> JfrEvents.isIn(park, "awaitStock"))
                .toList();
    }

    @Test
    void aCommandHasStacksFromItsFirstSpanToItsExitOnTheKernelsClock() throws Exception {
        long before = System.nanoTime();
        try (Running recorder = start(record("--", app()))) {
            recorder.serve("one", 20, 1);
            end(recorder);
        }
        assertEquals(1, parks(folder).size());
        List<RecordedEvent> anchors = JfrEvents.read(folder, "spanwake.Clock");
        assertFalse(anchors.isEmpty());
        for (RecordedEvent anchor : anchors) {
            assertTrue(before < anchor.getLong("before") && anchor.getLong("before") <= anchor.getLong("after"));
            assertTrue(anchor.getLong("after") < System.nanoTime());
        }
        try (Stream<Path> left = Files.list(scratch)) {
            assertEquals(List.of(folder), left.toList());
        }
    }

    @Test
    void theUsersOwnRecordingIsWholeAndNoneOfItsSecretsIsCopied() throws Exception {
        Path own = scratch.resolve("own.jfr");
        List<String> options = List.of(AGENT, "-Dtoken=" + SECRET, "-XX:StartFlightRecording=filename=" + own);
        try (Running app = start("PASSWORD=" + SECRET, app(options))) {
            app.serve("login-before", 0, 1);
            try (Running recorder = attach(app)) {
                app.serve("one", 20, 1);
                app.serve("login-during", 0, 1);
                app.serve("rotate", 0, 1);
                app.serve("two", 20, 1);
                interrupt(recorder);
            }
            app.serve("await-none", 0, 1);
            app.serve("login-after", 0, 1);
            end(app);
        }
        assertEquals(2, parks(folder).size());
        for (Path file : JfrEvents.files(folder)) {
            assertFalse(Files.readString(file, ISO_8859_1).contains(SECRET), file.toString());
        }
        Set<String> types = JfrEvents.read(folder).stream()
                .map(event -> event.getEventType().getName())
                .collect(Collectors.toSet());
        assertFalse(types.toString().matches(".*(Initial|Information|Process|Login|Setting).*"), types.toString());

        List<RecordedEvent> logins = JfrEvents.read(own, "sample.Login");
        assertEquals(15, logins.size());
        logins.forEach(login -> assertEquals(SECRET, login.getString("password")));
        assertTrue(
                JfrEvents.read(own, "jdk.InitialEnvironmentVariable").toString().contains(SECRET));
    }

    @Test
    void jfrEndsWithAKilledRecorderAndTheNextKeepsWhatAKilledJvmHadFlushed() throws Exception {
        try (Running app = start(app(AGENT))) {
            app.serve("before", 20, 1);
            attach(app).close();
            app.serve("await-none", 0, 1);
            folder = scratch.resolve("next");
            try (Running recorder = attach(app)) {
                app.serve("one", 20, 1);
                Programs.await("a flush", () -> {
                    try {
                        return !parks(folder).isEmpty();
                    } catch (IOException halfWritten) {
                        return false;
                    }
                });
                app.process().destroyForcibly();
                assertEquals(0, recorder.status(), recorder.err());
            }
            assertEquals(1, parks(folder).size());
            String name = JfrEvents.files(folder).get(0).getFileName().toString();
            assertEquals(app.process().pid() + "-0.jfr", name);
        }
    }

    @Test
    void stacksGoOnAfterTheRecorderWasStoppedForLong() throws Exception {
        try (Running app = start(app(AGENT))) {
            app.serve("before", 0, 1);
            try (Running recorder = attach(app)) {
                app.serve("one", 20, 1);
                recorder.signal("STOP");
                app.serve("await-none", 0, 1);
                recorder.signal("CONT");
                app.serve("await-ours", 0, 1);
                app.serve("two", 20, 1);
                interrupt(recorder);
            }
        }
        assertEquals(2, parks(folder).size());
    }

    @Test
    void eachSnapshotHasItsOwnStacks() throws Exception {
        try (Running recorder = start(record("--snapshot-on-slow=300ms", "--hold-off=1ms", "--", app()))) {
            recorder.serve("first", 400, 1);
            recorder.awaitNotice("a request was slow");
            recorder.serve("second", 900, 1);
            end(recorder);
        }
        try (Stream<Path> entries = Files.list(folder)) {
            List<Path> snapshots = entries.filter(Files::isDirectory).sorted().toList();
            assertEquals(2, snapshots.size());
            assertEquals(1, parks(snapshots.get(0)).size());
            assertEquals(1, parks(snapshots.get(1)).size());
        }
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            --limit-modules=java.se               | lacks the module jdk.jfr
            -XX:StartFlightRecording=disk=false   | which has disk=false
            -Djava.io.tmpdir=/dev/null/none       | that it can write in /dev/null/none
            """)
    void aJvmThatCannotGiveStacksIsNamedAndStillGivesSpans(String option, String reason) throws Exception {
        try (Running app = start(java(AGENT, option, "-cp", classPath(), "sample.Server"))) {
            app.serve("before", 0, 1);
            try (Running recorder = attach(app)) {
                recorder.awaitNotice("process " + app.process().pid() + " gives no stacks: ");
                app.serve("one", 0, 1);
                interrupt(recorder);
                assertTrue(recorder.err().contains(reason), recorder.err());
            }
        }
        assertEquals(List.of("one"), SyncEvents.ended(folder));
        assertEquals(List.of(), JfrEvents.files(folder));
    }

    @Test
    void aRecorderThatNamesNoProcessSaysThatItGetsNoStacks() throws Exception {
        assertTrue(Programs.run(record("--duration=100ms")).err().contains("no JVM gives stacks"));
        folder = scratch.resolve("next");
        assertFalse(Programs.run(record("--", "true")).err().contains("stacks"));
    }

    @Test
    void noStacksLeavesTheCommandAloneAndSoIsAJvmThatWasNotNamed() throws Exception {
        try (Running other = start(app(AGENT))) {
            other.serve("before", 0, 1);
            try (Running recorder = start(record("--", "cat"))) {
                recorder.awaitNotice("recording to");
                other.serve("other", 600, 1);
                end(recorder);
            }
        }
        folder = scratch.resolve("next");
        try (Running recorder = start(record("--no-stacks", "--", app()))) {
            recorder.serve("one", 20, 1);
            end(recorder);
        }
        assertEquals(List.of(), JfrEvents.files(scratch));
    }
}
