package org.spanwake.emitter.tests;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertTrue;
import static org.spanwake.emitter.tests.Programs.classPath;
import static org.spanwake.emitter.tests.Programs.emitter;
import static org.spanwake.emitter.tests.Programs.recordStacks;
import static org.spanwake.emitter.tests.Programs.run;

import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import jdk.jfr.consumer.RecordedEvent;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.spanwake.emitter.tests.Programs.Running;
import org.spanwake.emitter.tests.SyncEvents.Line;

/** The events that the format prescribes for the virtual thread of {@code sample.VirtualApp}. */
class VirtualThreadsTest {
    @RegisterExtension
    static final Daemon DAEMON = new Daemon();

    /** It is started, sleeps, yields, waits for a semaphore, and reads a socket. */
    private static final String STORY = "ready 1, mount, start 1, unmount 0, ready 2, mount, unmount 1, ready 0, mount,"
            + " unmount 0, ready 0, mount, unmount 0, ready 3, mount, end, unmount 2";

    @TempDir
    Path folder;

    private Running last;

    /** Checks on the way that all events from a mount to its unmount are on the same thread of the kernel. */
    private String story(Object... arguments) throws Exception {
        last = run(recordStacks(folder, arguments));
        assertEquals(0, last.status(), last.err());
        String id = last.out().replaceFirst("(?s).*THREAD=(\\w+).*", "$1");
        List<String> story = new ArrayList<>();
        boolean keepsTimeout = !last.out().contains("JAVA=21");
        long carrier = 0;
        for (Line line : SyncEvents.read(folder)) {
            if (line.message().startsWith(id) && line.message().length() <= 18) {
                story.add(line.kind() + line.message().substring(16));
            } else if (line.message().endsWith(" second")) {
                story.add(
                        line.kind().equals("start") ? "start " + line.message().split(" ")[3] : "end");
            } else {
                continue;
            }
            // JDK 21 does not keep the timeout. The application asks for 200 ms.
            assertTrue(
                    !line.kind().equals("ready")
                            || line.nanos() == (line.message().endsWith(" 2") && keepsTimeout ? 200_000_000 : 0),
                    line.toString());
            carrier = line.kind().equals("mount") ? line.vtid() : carrier;
            assertTrue(line.kind().equals("ready") || carrier == 0 || line.vtid() == carrier, line.toString());
        }
        return String.join(", ", story);
    }

    private static List<String> app(String way, Object... options) throws Exception {
        return Programs.words(Programs.java21(), "-XX:TieredStopAtLevel=1", List.of(options), "sample.VirtualApp", way);
    }

    @ParameterizedTest
    @ValueSource(strings = {"lttng", "tracefs"})
    void theAgentFollowsIt(String tracer) throws Exception {
        assertEquals(STORY, story("--tracer", tracer, "--no-stacks", "--", app("plain", "-cp", classPath())));
        assertTrue(tracer.equals("lttng") || !last.err().contains("WARNING"), last.err());
    }

    @Test
    void theLibraryBesideTheAgentFollowsItAndItsParksHaveStacks() throws Exception {
        assertEquals(STORY, story("--tracer=tracefs", "--", app("library", "-cp", classPath(emitter("otel")))));
        List<RecordedEvent> parks = JfrEvents.read(folder, "spanwake.VirtualThreadPark").stream()
                .filter(park -> JfrEvents.isIn(park, "acquire"))
                .toList();
        RecordedEvent park = parks.get(parks.size() - 1);
        assertEquals(
                "java.util.concurrent.Semaphore$NonfairSync",
                park.getClass("parkedClass").getName());
        assertTrue(last.out().contains("THREAD=%016x".formatted(park.getThread().getJavaThreadId())));
        assertTrue(park.getDuration().toMillis() >= 10, park.toString());
    }

    @Test
    void theExtensionAloneFollowsIt() throws Exception {
        List<String> options = List.of(
                "-javaagent:" + Programs.OTEL_AGENT,
                "-Dotel.javaagent.extensions=" + emitter("otel"),
                "-Dspanwake.transport=ring",
                "-Dspanwake.wait=30");
        assertEquals(STORY, story("--tracer=tracefs", "--no-agent", "--", app("global", options, "-cp", classPath())));
        assertFalse(JfrEvents.read(folder, "spanwake.VirtualThreadPark").isEmpty());
    }

    @Test
    void withNoAgentItIsFlagged() throws Exception {
        List<String> command = app("library", "-Dspanwake.wait=30", "-cp", classPath(emitter("otel")));
        assertEquals("start 3, end", story("--no-agent", "--no-stacks", "--", command));
    }
}
