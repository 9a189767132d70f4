package org.spanwake.cli.record;

import java.io.IOException;
import java.util.Optional;
import org.spanwake.engine.internal.text.Words;

/**
 * Chooses the sizes of a session's buffers so that they fit the machine.
 *
 * <p>The kernel has a buffer for each CPU that is online. User space has one for each channel, each <em>possible</em>
 * CPU and each user id with a traced process. Those lie in /dev/shm, and are made only when such a process appears.
 */
final class LttngBuffers {
    static final int SUB_BUFFERS = 16;
    static final String ENLARGE_SHARED_MEMORY =
            "Enlarge /dev/shm (mount -o remount,size=SIZE /dev/shm; for Docker, --shm-size)";

    private static final long LEAST_BUFFER = SUB_BUFFERS * 4096;
    private static final int USER_CHANNELS = 2;

    /** A user-space buffer's bookkeeping. LTTng 2.13 takes about 25 KiB. */
    private static final long OVERHEAD = 32L << 10;

    private final Machine machine;
    private final boolean withKernel;
    private final long kernel;
    private final long user;

    LttngBuffers(Options options, Machine machine) {
        this.machine = machine;
        withKernel = options.kernel();
        Long chosen = options.bufferBytes();
        // From 2.13.15, lttng refuses even a kernel channel unless the available memory would do for all possible CPUs.
        long accepted = machine.availableMemory() / 2 / machine.possibleCpus();
        kernel = rounded(chosen != null ? chosen : Math.min(options.kernelBuffer(machine), accepted));
        // Half of /dev/shm is left to a second user id, and to other programs.
        long room = Math.min(machine.freeSharedMemory() / 2, chosen != null ? Long.MAX_VALUE : machine.memoryShare());
        long fitting = wantedUser();
        while (fitting > LEAST_BUFFER && sharedMemory(fitting) > room) {
            fitting /= 2;
        }
        user = fitting;
    }

    private static long rounded(long bytes) {
        return Math.max(LEAST_BUFFER, Long.highestOneBit(bytes));
    }

    /** There are fewer sync events than kernel events, so a smaller buffer reaches back at least as far. */
    private long wantedUser() {
        return rounded(kernel / 4);
    }

    /** What one user id takes of /dev/shm. Each buffer has a spare sub-buffer, for the reader. */
    private long sharedMemory(long buffer) {
        return (buffer + buffer / SUB_BUFFERS + OVERHEAD) * USER_CHANNELS * machine.possibleCpus();
    }

    /** The size of each CPU's kernel buffer. */
    long kernel() {
        return kernel;
    }

    /** The size of each user-space buffer. */
    long user() {
        return user;
    }

    /** The size of a snapshot of one user id, as LTTng reckons it against a limit: as if all buffers were full. */
    long snapshot() {
        return (withKernel ? kernel * machine.presentCpus() : 0) + user * USER_CHANNELS * machine.possibleCpus();
    }

    /** Fails if even the smallest buffers do not fit. LTTng would start all the same, and record no sync event. */
    void requireRoom() throws IOException {
        if (sharedMemory(user) > machine.freeSharedMemory()) {
            throw new IOException(
                    "there is no room for LTTng's buffers. " + describeNeed() + " " + ENLARGE_SHARED_MEMORY + ".");
        }
    }

    /** Tells the user if the buffers for sync events are smaller than usual. */
    Optional<String> shortage() {
        return user < wantedUser()
                ? Optional.of("the buffers for sync events are cut from " + Words.size(wantedUser()) + " to "
                        + Words.size(user) + " each. " + describeNeed())
                : Optional.empty();
    }

    /** What to do about lost events. A larger --buffer-size alone does not help where /dev/shm is the limit. */
    String remedyForLosses() {
        boolean cramped = sharedMemory(2 * user) > machine.freeSharedMemory() / 2;
        return "Record again with --buffer-size " + Units.lttngSize(4 * kernel)
                + (cramped ? " and a larger /dev/shm" : "") + ", or to a faster disk.";
    }

    String describeNeed() {
        long free = machine.freeSharedMemory();
        return "For " + Words.count(machine.possibleCpus(), "possible CPU") + ", each traced user id needs "
                + Words.size(sharedMemory(user)) + " of /dev/shm"
                + (free == Long.MAX_VALUE ? "." : ", which had " + Words.size(free) + " free.");
    }
}
