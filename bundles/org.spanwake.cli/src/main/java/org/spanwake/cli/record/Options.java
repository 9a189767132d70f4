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
 * @param bufferBytes the kernel's buffer for each CPU, or null to choose by the machine's memory
 */
public record Options(
        Path output,
        List<String> command,
        @Nullable Duration duration,
        Set<Profile> profiles,
        @Nullable Long bufferBytes,
        boolean kernel,
        boolean agent,
        boolean unsampled,
        @Nullable Flight flight) {

    /** The settings of the flight recorder. {@code maxBytes} is null to choose by the size of the buffers. */
    public record Flight(
            Duration slow, Duration holdOff, @Nullable Long maxBytes) {}
}
