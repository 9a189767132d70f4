package org.spanwake.cli.record;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The sizes that {@code record} chooses on machines that the tests do not have. */
class LttngBuffersTest {
    private static final long MIB = 1 << 20;
    private static final long GIB = 1 << 30;
    private static final Options.Flight FLIGHT = new Options.Flight(Duration.ofSeconds(1), Duration.ZERO, null);

    private static LttngBuffers buffers(Machine machine, @Nullable Long chosen, Options.@Nullable Flight flight) {
        return new LttngBuffers(
                new Options(
                        Path.of("out"),
                        TracerKind.LTTNG,
                        List.of(),
                        null,
                        null,
                        null,
                        Set.of(),
                        chosen,
                        true,
                        true,
                        false,
                        false,
                        flight),
                machine);
    }

    private static Machine host(int cpus, long freeDisk) {
        return new Machine(cpus, cpus, 4 * GIB * cpus, 3 * GIB * cpus, 2 * GIB * cpus, freeDisk);
    }

    @ParameterizedTest
    @CsvSource({
        // CPUs present and possible; memory, available memory and /dev/shm; the kernel's buffer and a user-space one.
        "8, 8, 32G, 24G, 16G, 64M, 16M",
        "128, 128, 512G, 400G, 256G, 64M, 16M",
        "2, 2, 512M, 400M, 256M, 32M, 8M",
        "2, 128, 8G, 6G, 4G, 16M, 2M",
        "2, 128, 8G, 6G, 512M, 16M, 512k",
        "8, 8, 32G, 24G, 64M, 64M, 1M"
    })
    void theDefaultsFitTheMachine(
            int present, int possible, String memory, String available, String shared, String kernel, String user) {
        Machine machine =
                new Machine(present, possible, Units.size(memory), Units.size(available), Units.size(shared), GIB);
        LttngBuffers buffers = buffers(machine, null, null);
        assertEquals(kernel + " " + user, Units.lttngSize(buffers.kernel()) + " " + Units.lttngSize(buffers.user()));
        assertEquals(
                Units.size(user) < Units.size(kernel) / 4, buffers.shortage().isPresent());
        // The sums of lttng-tools, in system_has_memory_for_channel_buffers and estimate_session_minimum_shm_size.
        assertTrue(17 * (buffers.kernel() / 16) * possible < machine.availableMemory());
        assertTrue(2 * 17 * (buffers.user() / 16) * possible < machine.freeSharedMemory());
    }

    @Test
    void aChosenSizeIsCutOnlyBySharedMemory() {
        LttngBuffers roomy = buffers(new Machine(2, 2, GIB, GIB, Long.MAX_VALUE, GIB), 256 * MIB, null);
        assertEquals(List.of(256 * MIB, 64 * MIB), List.of(roomy.kernel(), roomy.user()));
        assertFalse(roomy.remedyForLosses().contains("/dev/shm"));
        LttngBuffers cramped = buffers(new Machine(2, 2, GIB, GIB, 64 * MIB, GIB), 256 * MIB, null);
        assertEquals(List.of(256 * MIB, 4 * MIB), List.of(cramped.kernel(), cramped.user()));
        assertTrue(cramped.remedyForLosses().contains("a larger /dev/shm"));
    }

    /** With 16M for the kernel and twice 4M for user space, a snapshot takes up to 24M for each CPU. */
    @ParameterizedTest
    @CsvSource({"8, 100G, 2G", "64, 100G, 6G", "128, 100G, 12G", "128, 10G, 5G", "128, 1G, 2G"})
    void theDiskLimitHasRoomForFourSnapshotsIfTheDiskHas(int cpus, String freeDisk, String limit) {
        Machine host = host(cpus, Units.size(freeDisk));
        assertEquals(
                Units.size(limit), FLIGHT.maxDisk(buffers(host, null, FLIGHT).snapshot(), host));
    }

    @Test
    void aChosenDiskLimitIsKept() {
        Options.Flight flight = new Options.Flight(FLIGHT.slow(), FLIGHT.holdOff(), GIB);
        assertEquals(GIB, flight.maxDisk(3 * GIB, host(128, 100 * GIB)));
    }
}
