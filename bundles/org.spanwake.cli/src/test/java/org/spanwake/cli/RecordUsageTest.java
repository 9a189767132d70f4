package org.spanwake.cli;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertTrue;
import static org.spanwake.cli.Recordings.spanwake;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** What {@code spanwake record} does before it needs a tracer. The emitters' tests run it against a daemon. */
class RecordUsageTest {
    private static Recordings.Run dryRun(String options) {
        return spanwake((Object[]) ("record --dry-run -o /new --tracer lttng " + options).split(" "));
    }

    private static String tracefsScript(String options) {
        return spanwake((Object[]) ("record --dry-run -o /new --tracer tracefs " + options).split(" "))
                .out();
    }

    @Test
    void tracefsRecordsAllSystemCallsAndFileNamesOnlyInAProfile() {
        String least = tracefsScript("-d 1s");
        assertTrue(
                least.contains("/events/syscalls/sys_exit_futex/enable") && least.contains("sys_exit_clone3"), least);
        assertFalse(least.contains("/events/syscalls/enable") || least.contains("ustring"), least);
        for (String profile : new String[] {"syscalls", "io"}) {
            String script = tracefsScript("--profile " + profile);
            assertTrue(script.contains("/events/syscalls/enable") && script.contains("ustring"), script);
            assertEquals(profile.equals("io"), script.contains("block_rq_insert"));
        }
        assertFalse(tracefsScript("--no-kernel").contains("instances"));
    }

    @Test
    void theCommandOfAnotherUserIsStartedThroughSetpriv() {
        String script = tracefsScript("--user root id");
        assertTrue(script.contains(" setpriv --reuid=0 --regid=0 --init-groups -- id\n"), script);
        Recordings.Run run = dryRun("--user no-such-user id");
        assertEquals(1, run.status());
        assertTrue(run.err().contains("there is no such user"), run.err());
    }

    @Test
    void aProcessThatIsNotThereIsRefused(@TempDir Path folder) {
        // The kernel's ids end at 2^22.
        Recordings.Run run = spanwake("record", "--no-kernel", "--tracer=tracefs", "-o", folder, "--pid", 1 << 23);
        assertEquals(1, run.status());
        assertTrue(run.err().contains("there is no such process"), run.err());
    }

    @Test
    void everyCommandNamesItsSession() {
        String script = dryRun("--snapshot-on-slow 1.5s").out();
        assertTrue(script.contains("long_millis > 1500000000 "), script);
        assertTrue(script.lines().filter(line -> line.startsWith("lttng")).count() > 15);
        script.lines()
                .filter(line -> line.startsWith("lttng"))
                .forEach(line -> assertTrue(line.matches(".*[ =]spanwake-\\p{XDigit}{8}\\b.*"), line));
    }

    @Test
    void onlyProfilesAddSystemCallsAndOpenFiles() {
        String least = dryRun("-d 1s").out();
        assertTrue(least.contains("--syscall futex\n"), least);
        assertFalse(least.contains("file_descriptor") || least.contains("lttng_statedump_*"), least);
        for (String profile : new String[] {"syscalls", "io"}) {
            String script = dryRun("--profile " + profile).out();
            assertTrue(script.contains("--syscall --all\n") && script.contains("file_descriptor"), script);
            assertEquals(profile.equals("io"), script.contains("block_rq_insert"));
        }
    }

    @Test
    void memoryIsRecordedWithTheKernelAndItsProbesMayFail() {
        String script = dryRun("-d 1s").out();
        assertTrue(script.contains("mm_vmscan_direct_reclaim_begin,") && script.contains("memcg_reclaim_end,"), script);
        assertTrue(script.contains(" --function=filemap_fault spanwake_file_fault || true\n"), script);
        assertTrue(script.contains(" --function=do_swap_page spanwake_swap_fault || true\n"), script);
        assertFalse(dryRun("--no-kernel").out().contains("--function"));
    }

    @ParameterizedTest
    @CsvSource({"100M, 4M", "1GiB, 64M", "512k, 32k", "1k, 4k"})
    void buffersArePowersOfTwoAndWholePages(String size, String subBuffer) {
        String script = dryRun("--buffer-size " + size).out();
        assertTrue(script.contains("-k kernel --subbuf-size=" + subBuffer + " --num-subbuf=16"), script);
    }

    @ParameterizedTest
    @CsvSource({
        "--duration 30, is no duration",
        "--duration 0s, is no duration",
        "--duration 99999999999h, is no duration",
        "--duration 3mb, is no duration",
        "--buffer-size lots, is no size",
        "--profile all, expected one of",
        "--hold-off 1s, needs --snapshot-on-slow",
        "--max-disk 1G, needs --snapshot-on-slow",
        "--user root, needs a command",
        "--unsampled, needs a command"
    })
    void wrongUsageSaysWhy(String options, String reason) {
        Recordings.Run run = dryRun(options);
        assertEquals(2, run.status());
        assertTrue(run.err().contains(reason), run.err());
    }

    @Test
    void theCommandsOptionsAreItsOwn() {
        assertTrue(dryRun("java -d --help").out().contains(" java -d --help\n"));
    }

    @Test
    void aFolderThatIsInUseIsLeftAlone(@TempDir Path folder) throws IOException {
        Path kept = Files.writeString(folder.resolve("notes"), "mine");
        for (Path output : new Path[] {folder, kept}) {
            Recordings.Run run = spanwake("record", "--no-kernel", "-o", output);
            assertEquals(1, run.status());
            assertTrue(run.err().contains("is no empty folder"), run.err());
        }
        assertEquals("mine", Files.readString(kept));
    }
}
