package org.spanwake.cli.record;

import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * The settings of one recording.
 *
 * @param command the command to run, or empty to record what is already running
 * @param pid the running process whose tree is followed, or null for all processes
 * @param user whom the command runs as, or null for the recorder's own user
 * @param bufferBytes the kernel's buffer for each CPU, or null to choose by the machine's memory
 */
public record Options(
        Path output,
        TracerKind tracer,
        List<String> command,
        @Nullable Long pid,
        @Nullable Account user,
        @Nullable Duration duration,
        Set<Profile> profiles,
        @Nullable Long bufferBytes,
        boolean kernel,
        boolean agent,
        boolean unsampled,
        boolean stacks,
        @Nullable Flight flight) {
    private static final long USUAL_BUFFER = 64L << 20;
    private static final long USUAL_FLIGHT_BUFFER = 16L << 20;

    /** The size of the kernel's buffer for each CPU: the chosen one, or the usual one as far as memory allows. */
    long kernelBuffer(Machine machine) {
        long affordable = Math.min(machine.memoryShare(), machine.availableMemory() / 2) / machine.presentCpus();
        return bufferBytes != null
                ? bufferBytes
                : Math.min(flight == null ? USUAL_BUFFER : USUAL_FLIGHT_BUFFER, affordable);
    }

    /** The settings of the flight recorder. {@code maxBytes} is null to choose by the size of the buffers. */
    public record Flight(
            Duration slow, Duration holdOff, @Nullable Long maxBytes) {
        private static final long USUAL_MAX_DISK = 2L << 30;

        /** How many snapshots of full buffers the default of --max-disk has room for, at least. */
        private static final int USUAL_SNAPSHOTS = 4;

        /** The limit of the snapshots' size. Its default grows with the buffers, up to half of the free disk. */
        long maxDisk(long snapshotBytes, Machine machine) {
            return maxBytes != null
                    ? maxBytes
                    : Math.max(USUAL_MAX_DISK, Math.min(USUAL_SNAPSHOTS * snapshotBytes, machine.freeDisk() / 2));
        }
    }
}
