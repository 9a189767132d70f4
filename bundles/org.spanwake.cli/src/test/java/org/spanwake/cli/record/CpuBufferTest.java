package org.spanwake.cli.record;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.fail;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** A folder stands for a CPU's, and the test moves its counters as the kernel would. */
class CpuBufferTest {
    private static final int PAGE = 4096;

    @TempDir
    Path folder;

    @Test
    void anEmptyBufferIsNotReadSinceThatWouldWait() throws IOException {
        Files.writeString(folder.resolve("stats"), FakeKernel.stats(0, 7, 90));
        Files.write(folder.resolve("trace_pipe_raw"), new byte[PAGE]);
        try (CpuBuffer buffer = new CpuBuffer(0, folder)) {
            buffer.drain(new byte[PAGE], (page, length) -> fail("a page was read"));
            assertEquals(7, buffer.counts().lost());
        }
    }

    /** 340 events of 12 bytes fill a page. Where reading makes as many new events as it takes, it must still end. */
    @ParameterizedTest
    @CsvSource({"340, 0", "340, 340", "1, 0", "80, 2", "80, 500"})
    void exactlyThePagesThatWereThereAreRead(int eventsInAPage, int newEventsForARead) throws IOException {
        int pages = 20;
        Path stats = Files.writeString(folder.resolve("stats"), FakeKernel.stats(pages * eventsInAPage, 0, 0));
        Files.write(folder.resolve("trace_pipe_raw"), new byte[5 * pages * PAGE]);
        List<Integer> read = new ArrayList<>();
        try (CpuBuffer buffer = new CpuBuffer(0, folder)) {
            buffer.drain(new byte[PAGE], (page, length) -> {
                read.add(length);
                int waiting = (pages - read.size()) * eventsInAPage + read.size() * newEventsForARead;
                Files.writeString(stats, FakeKernel.stats(waiting, 0, read.size() * eventsInAPage));
            });
        }
        assertEquals(pages, read.size());
    }
}
