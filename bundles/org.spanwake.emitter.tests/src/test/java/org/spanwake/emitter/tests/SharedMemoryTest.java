package org.spanwake.emitter.tests;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertTrue;
import static org.junit.jupiter.api.Assumptions.assumeTrue;
import static org.spanwake.emitter.tests.Programs.classPath;
import static org.spanwake.emitter.tests.Programs.java;
import static org.spanwake.emitter.tests.Programs.record;
import static org.spanwake.emitter.tests.Programs.run;

import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.spanwake.emitter.tests.Programs.Running;

/**
 * {@code spanwake record} with a real daemon, in namespaces that look like a virtual machine with 128 possible CPUs and
 * a small /dev/shm. Only root can make those.
 */
class SharedMemoryTest {
    private static final List<String> UNSHARE = List.of("unshare", "--mount", "--net", "--ipc");
    private static final String MACHINE = """
            ip link set lo up
            mount -t tmpfs none /run
            mount -t tmpfs -o "size=$1" none /dev/shm; shift
            echo 0-127 > /run/possible
            mount --bind /run/possible /sys/devices/system/cpu/possible
            lttng-sessiond --no-kernel & daemon=$!
            trap 'kill $daemon; wait' EXIT
            until lttng --no-sessiond list > /dev/null 2>&1; do sleep 0.1; done
            "$@"
            """;

    private Path folder;

    @BeforeEach
    void needNamespaces(@TempDir Path parent) throws Exception {
        assumeTrue(run(UNSHARE, "ip", "link", "set", "lo", "up").status() == 0, "needs root and iproute2");
        folder = parent.resolve("out");
    }

    /** Records a service that starts after a shell command. */
    private Running recordWith(String sharedMemory, String mode, String first) throws Exception {
        List<String> service = java("-cp", classPath(), "sample.OtelApp", "plain");
        List<String> recorder = record(folder, mode, "--", "sh", "-c", first + "; exec \"$@\"", "-", service);
        return run(UNSHARE, "sh", "-ec", MACHINE, "-", sharedMemory, recorder);
    }

    @ParameterizedTest
    @ValueSource(strings = {"512m", "64m"})
    void theBuffersAreCutToFit(String sharedMemory) throws Exception {
        Running recorder = recordWith(sharedMemory, "--buffer-size=64M", "true");
        assertEquals(0, recorder.status(), recorder.err());
        assertTrue(recorder.err().contains("For 128 possible CPUs"), recorder.err());
        assertEquals(List.of("pay by card", "order"), SyncEvents.ended(folder));
    }

    @Test
    void withNoRoomForTheSmallestNothingIsStarted() throws Exception {
        Running recorder = recordWith("16m", "--no-summary", "echo started");
        assertEquals(1, recorder.status());
        assertTrue(recorder.err().contains("no room for LTTng's buffers"), recorder.err());
        assertTrue(recorder.err().contains("Enlarge /dev/shm"), recorder.err());
        assertEquals("", recorder.out());
        assertFalse(Files.exists(folder));
    }

    @ParameterizedTest
    @ValueSource(strings = {"--no-summary", "--snapshot-on-slow=1h"})
    void ifTheRoomIsTakenMeanwhileTheRecordingFails(String mode) throws Exception {
        Running recorder = recordWith("64m", mode, "head -c 58M /dev/zero > /dev/shm/other");
        assertEquals(1, recorder.status(), recorder.err());
        assertTrue(recorder.err().contains("could not make the buffers of user id 0"), recorder.err());
        assertFalse(recorder.err().contains("no event was lost"), recorder.err());
    }
}
