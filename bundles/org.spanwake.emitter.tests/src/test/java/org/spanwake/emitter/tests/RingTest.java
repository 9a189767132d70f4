package org.spanwake.emitter.tests;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertNotEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;
import static org.junit.jupiter.api.Assumptions.assumeTrue;
import static org.spanwake.emitter.tests.Programs.await;
import static org.spanwake.emitter.tests.Programs.java;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.Semaphore;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.spanwake.cli.rings.Drainer;
import org.spanwake.cli.rings.RingEntry;
import org.spanwake.cli.rings.RingEntry.Event;
import org.spanwake.cli.rings.RingSink;
import org.spanwake.emitter.tests.Programs.Running;

/** The drainer against real processes: Java's emitter, and a writer in Python that can misbehave. */
class RingTest implements RingSink {
    private final List<RingEntry> entries = Collections.synchronizedList(new ArrayList<>());
    private final List<String> said = new CopyOnWriteArrayList<>();
    private final List<AutoCloseable> open = new ArrayList<>();

    /** A test takes this to hold the drainer up. */
    private final Semaphore turn = new Semaphore(1, true);

    @TempDir
    Path folder;

    @Override
    public void accept(RingEntry entry) {
        entries.add(entry);
    }

    @Override
    public void reached(long time) {
        turn.acquireUninterruptibly();
        turn.release();
    }

    @AfterEach
    void closeAll() throws Exception {
        turn.release();
        for (AutoCloseable each : open) {
            each.close();
        }
    }

    private Drainer drain(Running root) throws IOException {
        Drainer drainer =
                Drainer.start(new Drainer.Settings(Drainer.treeOf(root.process().pid()), false, said::add), this);
        open.add(drainer);
        return drainer;
    }

    private Running start(Object... command) throws Exception {
        Running running = Programs.start(command);
        open.add(running);
        await(
                "ready",
                () -> running.out().contains("ready") || !running.process().isAlive());
        assertEquals("ready\n", running.out(), running.err());
        return running;
    }

    private static List<String> flood(Object... options) {
        String path = Programs.CLASSES + ":" + Programs.emitter("otel");
        return java("-Dspanwake.transport=ring", List.of(options), "-cp", path, "sample.Flood");
    }

    private Running python(String way) throws Exception {
        return start("python3", Programs.CLASSES.resolve("ring_writer.py"), way, folder);
    }

    /** Runs a script in new namespaces, and then the command. */
    private static List<String> container(String script, List<String> command) throws Exception {
        List<String> unshare = List.of("unshare -r -m -p -f --kill-child -T --monotonic 86400".split(" "));
        assumeTrue(Programs.run(unshare, "--mount-proc", "true").status() == 0, "no namespaces can be made here");
        return Programs.words(unshare, "sh", "-c", script + " && exec \"$@\"", "-", command);
    }

    private List<Event> events() {
        return List.copyOf(entries).stream()
                .filter(Event.class::isInstance)
                .map(Event.class::cast)
                .toList();
    }

    private List<String> texts() {
        return events().stream().map(Event::text).toList();
    }

    @Test
    void textBeyondAsciiArrivesWhole() throws Exception {
        Running service =
                start(java("-Dspanwake.transport=ring", Programs.AGENT, "-cp", Programs.classPath(), "sample.Server"));
        Drainer drainer = drain(service);
        service.serve("caf%C3%A9+%E2%82%AC%F0%9F%98%80", 0, 1);
        drainer.stop();
        assertEquals(List.of("café €😀", "", "", "café €😀"), texts());
    }

    @Test
    void manyThreadsLoseOnlyWhatIsCountedAndKeepTheirOrder() throws Exception {
        Running service = start(flood("-Dspanwake.ring.kib=256"));
        Drainer drainer = drain(service);
        turn.acquire();
        await("the drainer to be held up", turn::hasQueuedThreads);
        service.serve("full", 8, 5000);
        turn.release();
        service.serve("racing", 8, 20_000);
        Drainer.Totals totals = drainer.stop();
        assertTrue(totals.lost() > 30_000 && totals.events() > 3000, totals.toString());
        assertEquals(8 * 25_000 + 2, totals.events() + totals.lost());
        Map<String, Event> last = new HashMap<>();
        for (Event event : events()) {
            assertEquals(List.of(0x0123456789abcdefL, 0xfedcba9876543210L), List.of(event.traceLow(), event.span()));
            Event before = last.put(event.text().split(" ")[0], event);
            assertTrue(before == null || before.vtid() == event.vtid() && number(before) < number(event));
        }
        assertEquals("", service.err());
    }

    private static int number(Event event) {
        return Integer.parseInt(event.text().split(" ")[1]);
    }

    @Test
    void aServiceIsFoundLaterAndAgainAndWritesNothingInBetween() throws Exception {
        Running service = start(flood());
        for (String name : List.of("first", "second")) {
            service.serve("before-" + name, 0, 0);
            assertTrue(service.out().contains("before-" + name + " off"));
            Drainer drainer = drain(service);
            service.serve(name, 0, 0);
            assertEquals(new Drainer.Totals(1, 1, 0), drainer.stop());
        }
        assertEquals(List.of("first-main 0", "second-main 0"), texts());
    }

    @Test
    void aKilledServiceLeavesItsLastEventsAndNoFile() throws Exception {
        Running service = start(flood("-Dspanwake.ring.folder=/dev/shm"));
        Path ring;
        try (Stream<Path> descriptors =
                Files.list(Path.of("/proc/" + service.process().pid() + "/fd"))) {
            ring = descriptors.filter(RingTest::isRing).findFirst().orElseThrow();
        }
        assertEquals(Map.of("mode", 0100600, "nlink", 0), Files.readAttributes(ring, "unix:mode,nlink"));
        drain(service);
        turn.acquire();
        await("the drainer to be held up", turn::hasQueuedThreads);
        service.serve("last", 0, 0);
        service.close();
        turn.release();
        await("the drainer to let go of the ring", () -> {
            try (Stream<Path> descriptors = Files.list(Path.of("/proc/self/fd"))) {
                return descriptors.noneMatch(RingTest::isRing);
            }
        });
        assertEquals(List.of("last-main 0"), texts());
    }

    private static boolean isRing(Path descriptor) {
        try {
            return Files.readSymbolicLink(descriptor).toString().startsWith("/dev/shm/spanwake-");
        } catch (IOException closed) {
            return false;
        }
    }

    @ParameterizedTest
    @CsvSource({"mount -t proc proc /proc", "true"})
    void aContainerHasItsIdsAndItsClockTranslated(String procfs) throws Exception {
        Running service = start(container("mount -t tmpfs own /dev/shm && " + procfs, flood()));
        long pid = service.process().children().findFirst().orElseThrow().pid();
        Drainer drainer = drain(service);
        long before = System.nanoTime();
        service.serve("inside", 1, 1);
        long after = System.nanoTime();
        assertEquals(new Drainer.Totals(1, 2, 0), drainer.stop());
        for (Event event : events()) {
            assertTrue(before < event.time() && event.time() < after, event.toString());
            assertEquals(1, event.origin().vpid());
            assertEquals(
                    Files.getAttribute(Path.of("/proc/" + pid + "/ns/pid"), "unix:ino"),
                    event.origin().pidNamespace());
            // The other thread has ended. And the kernel's ids are known only if the test itself is in no container.
            if (event.text().contains("main") && event.origin().pid() != -1) {
                String status = Files.readString(Path.of("/proc/" + pid + "/task/" + event.tid() + "/status"));
                assertTrue(status.contains("NSpid:\t" + event.tid() + "\t" + event.vtid() + "\n"), status);
            }
        }
    }

    @Test
    void aFullTmpfsCostsOnlyTheEvents() throws Exception {
        Running service = start(container("mount -t tmpfs -o size=1m small /dev/shm", flood()));
        Drainer drainer = drain(service);
        service.serve("served", 2, 1000);
        assertEquals(0, drainer.stop().rings());
        assertEquals(1, service.err().lines().count(), service.err());
        assertTrue(service.err().contains("no ring of 4096 KiB can be made in /dev/shm"), service.err());
        long pid = service.process().children().findFirst().orElseThrow().pid();
        assertEquals(1 << 20, Path.of("/proc/" + pid + "/root/dev/shm").toFile().getFreeSpace());
    }

    @Test
    void aServiceWithNoLttngSaysNothingOfIt() throws Exception {
        List<String> both = flood("-Dspanwake.transport=both", "-Djava.library.path=" + folder);
        Running service = start(container("mount -t tmpfs empty /usr/share/java", both));
        Drainer drainer = drain(service);
        service.serve("served", 0, 0);
        assertEquals(new Drainer.Totals(1, 1, 0), drainer.stop());
        assertEquals("", service.err());
    }

    @Test
    void aSecondRecorderTakesOverFromOneThatIsKilled() throws Exception {
        Running service = start(flood("-Dspanwake.ring.kib=64"));
        Running first = Programs.start(Programs.record(
                folder, "--tracer", "tracefs", "--pid", service.process().pid()));
        open.add(first);
        first.awaitNotice("recording to");
        first.signal("STOP");
        service.serve("unread", 2, 2000);
        Drainer second = drain(service);
        assertTrue(said.get(0).contains("another recorder"), said.get(0));
        first.close();
        await("the second recorder", () -> second.totals().rings() > 0);
        service.serve("read", 0, 0);
        assertEquals(new Drainer.Totals(1, 1, 0), second.stop());
    }

    @Test
    void aForkedChildHasARingOfItsOwn() throws Exception {
        Running writer = python("sound");
        Drainer drainer = drain(writer);
        writer.serve("fork", 0, 0);
        writer.serve("parent", 0, 0);
        assertEquals(new Drainer.Totals(2, 2, 0), drainer.stop());
        assertNotEquals(
                events().get(0).origin().vpid(), events().get(1).origin().vpid());
    }

    @Test
    void aRingCannotSpeakForAnotherProcess() throws Exception {
        Running writer = python("sound");
        Drainer drainer = drain(writer);
        writer.serve("claim", (int) ProcessHandle.current().pid(), 0);
        drainer.stop();
        assertEquals(writer.process().pid(), events().get(0).origin().vpid());
        assertEquals(-1, events().get(0).tid());
    }

    @ParameterizedTest
    @CsvSource({"named, has a name", "public, mode 0600", "fifo, not a regular file", "foreign, does not start with"})
    void whatIsNoTrueRingIsNamedAndNotWritten(String way, String reason) throws Exception {
        Running writer = python(way);
        assertEquals(0, drain(writer).stop().rings());
        writer.serve("untouched", 0, 0);
        assertEquals(1, said.size());
        assertTrue(
                said.get(0).contains("process " + writer.process().pid())
                        && said.get(0).contains(reason),
                said.get(0));
    }

    @Test
    void aRingThatShrinksIsALossAndTheOthersGoOn() throws Exception {
        Running shrinking = python("sound");
        Running sound = python("sound");
        List<Long> pids = List.of(shrinking.process().pid(), sound.process().pid());
        try (Drainer drainer = Drainer.start(new Drainer.Settings(pids::contains, false, said::add), this)) {
            shrinking.serve("shrink", 0, 0);
            await("the notice", () -> !said.isEmpty());
            sound.serve("still", 0, 0);
            assertEquals(new Drainer.Totals(2, 1, 1), drainer.stop());
        }
        assertTrue(said.get(0).contains("shorter"), said.get(0));
    }

    @Test
    void onlyTheProcessesThatAreFollowedAreTurnedOn() throws Exception {
        Running other = start(flood());
        drain(python("sound"));
        other.serve("other", 0, 0);
        assertFalse(other.out().contains("other on"));
    }
}
