package org.spanwake.cli;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.commons.csv.CSVRecord;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/**
 * The records, totals and findings of real recordings, against the workloads, the kernel's counts and babeltrace2's.
 */
class SyscallsTest {
    private static String output(Path path, String... options) {
        Recordings.Run run = Recordings.spanwake(
                Stream.concat(Stream.of("syscalls", path), Stream.of(options)).toArray());
        assertEquals(0, run.status(), run.err());
        return run.out();
    }

    private static List<CSVRecord> rows(String name, String... options) throws IOException {
        return rows(Recordings.folder(name), options);
    }

    private static List<CSVRecord> rows(Path path, String... options) throws IOException {
        return Recordings.csv(output(
                path, Stream.concat(Stream.of("-f", "csv"), Stream.of(options)).toArray(String[]::new)));
    }

    private static List<String> column(List<CSVRecord> rows, String name) {
        return rows.stream().map(row -> row.get(name)).toList();
    }

    private static long sum(List<CSVRecord> rows, String name) {
        return rows.stream().mapToLong(row -> Recordings.number(row, name)).sum();
    }

    private static List<CSVRecord> beside(String name, String file) throws IOException {
        return Recordings.csv(Files.readString(Recordings.folder(name).resolve(file)));
    }

    @Test
    void eachSpanHasItsNineCallsInOrder() throws IOException {
        List<String> nine =
                List.of("getpid getppid gettid clock_nanosleep openat write newfstatat close futex".split(" "));
        List<CSVRecord> spans = Recordings.truth("syscalls");
        assertEquals(3, spans.size());
        for (CSVRecord span : spans) {
            List<CSVRecord> all = rows("syscalls", "--trace", span.get("trace_id"));
            // The tracer makes four calls of its own at a thread's first event.
            List<CSVRecord> own = all.subList(span == spans.get(0) ? 4 : 0, all.size());
            assertEquals(nine, column(own, "call"));
            assertEquals(Set.of(span.get("span_id")), Set.copyOf(column(all, "span_id")));
            assertEquals(
                    List.of("/tmp/note.txt", "write", "5", "5", "lab", "ten-calls"),
                    Stream.of("file", "category", "result", "written_bytes", "process", "operation")
                            .map(own.get(5)::get)
                            .toList());
        }
    }

    @Test
    void syncsAndCompactionHaveTheirFiles() throws IOException {
        List<CSVRecord> syncs = rows("disk", "--call", "fsync", "--process", "lab");
        assertEquals(Collections.nCopies(40, "/data/wal.log"), column(syncs, "file"));
        long measured = sum(Recordings.truth("disk"), "planted_ns");
        assertEquals(0.985 * measured, sum(syncs, "duration_ns"), 0.015 * measured);
        List<CSVRecord> writes = rows("disk", "--thread", "compaction", "--category", "write");
        assertEquals(Collections.nCopies(12, "/data/table.sst"), column(writes, "file"));
    }

    @Test
    void descriptorsHaveTheNamesThatTheKernelGaveThem() throws IOException {
        List<CSVRecord> seeks = rows(Recordings.folder("descriptors").resolve("kernel"), "--call", "lseek");
        List<CSVRecord> names = beside("descriptors", "names.csv");
        assertEquals(26, names.size());
        Map<String, String> sockets = Map.of("770015", "tcp to 127.0.0.1:7003", "770016", "tcp from 127.0.0.1:\\d+");
        for (CSVRecord name : names) {
            String kernels =
                    name.get("name").isEmpty() ? "(not open)" : name.get("name").replaceFirst(":\\[\\d+]", "");
            String ours = seeks.stream()
                    .filter(seek -> seek.get("arguments").contains("offset=" + name.get("offset")))
                    .findFirst()
                    .orElseThrow()
                    .get("file");
            assertTrue(
                    ours.matches(sockets.getOrDefault(name.get("offset"), Pattern.quote(kernels))), name + ": " + ours);
        }
    }

    @Test
    void rocksDbsGroupsAddUpToTheKernelsCounts() throws IOException {
        CSVRecord kernels = beside("rocksdb", "proc-io.csv").get(0);
        List<CSVRecord> groups = rows(
                Recordings.folder("rocksdb").resolve("kernel"),
                "--process",
                kernels.get("pid"),
                "--by",
                "thread-group");
        assertEquals(Set.of("db_bench", "rocksdb:high", "rocksdb:low"), Set.copyOf(column(groups, "thread_group")));
        assertEquals(Recordings.number(kernels, "rchar"), sum(groups, "read_bytes"));
        assertEquals(Recordings.number(kernels, "wchar"), sum(groups, "written_bytes"));
    }

    @ParameterizedTest
    @ValueSource(strings = {"rpc", "ctf2", "two-hosts", "rotated"})
    void everyEntryThatBabeltraceCountsIsOneRecord(String name) throws IOException {
        long entries = sum(
                beside(name, "event-counts.csv").stream()
                        .filter(row -> row.get("event").contains("syscall_entry_"))
                        .toList(),
                "count");
        assertEquals(
                entries,
                rows(name).stream()
                        .filter(row -> !row.get("quality").contains("no_start"))
                        .count());
    }

    @Test
    void callsAreOnTheCorrectedClockOfTheirSpans() throws IOException {
        List<CSVRecord> sleeps = rows("two-hosts", "--operation", "lookup", "--call", "clock_nanosleep");
        Map<String, CSVRecord> spans = Recordings.rows("spans", "two-hosts").stream()
                .collect(Collectors.toMap(span -> span.get("span_id"), span -> span));
        assertEquals(32, sleeps.size());
        for (CSVRecord sleep : sleeps) {
            CSVRecord caller = spans.get(spans.get(sleep.get("span_id")).get("parent_id"));
            long into = Recordings.number(sleep, "start_ns") - Recordings.number(caller, "start_ns");
            assertTrue(into > 0 && into < Recordings.number(caller, "duration_ns"), sleep.toString());
        }
    }

    /** The analysis keeps a smaller table of its own, for the files of its segments. */
    @ParameterizedTest
    @ValueSource(strings = {"disk", "wasteful"})
    void pathsNameTheSameFiles(String name) throws IOException {
        Set<String> inRecords = rows(name, "--operation", "*", "--file", "/data/*").stream()
                .map(row -> row.get("call") + " " + row.get("file"))
                .collect(Collectors.toSet());
        Set<String> inPaths = Recordings.rows("path", name).stream()
                .filter(row ->
                        row.get("state").equals("running") && row.get("wait").isEmpty())
                .map(row -> row.get("detail"))
                .filter(detail -> detail.contains("/data/"))
                .collect(Collectors.toSet());
        assertTrue(inRecords.size() >= 4);
        assertEquals(inRecords, inPaths);
    }

    @ParameterizedTest
    @ValueSource(strings = {"call", "file", "thread-group", "operation", "time", "time,thread,errno"})
    void totalsAreTheSumsOfTheRecords(String by) throws IOException {
        List<CSVRecord> records = rows("wasteful", "--file", "/data/*");
        List<CSVRecord> totals = rows("wasteful", "--file", "/data/*", "--by", by);
        assertEquals(records.size(), sum(totals, "calls"));
        assertEquals(120, sum(totals, "errors"));
        assertEquals(sum(records, "duration_ns"), sum(totals, "total_ns"));
        assertEquals(12 * 40, sum(totals, "read_bytes"));
        assertEquals(40 + 12 * (65_536 + 300 + 160), sum(totals, "written_bytes"));
    }

    @Test
    void aBucketHoldsTheCallsOfItsTimes() throws IOException {
        CSVRecord bucket = rows("disk", "--by", "time", "--bucket", "250ms").get(2);
        assertEquals(
                Recordings.number(bucket, "calls"),
                rows("disk", "--from", "0.5s", "--until", "750ms").size());
        assertEquals(
                Recordings.number(bucket, "errors"),
                rows("disk", "--failed", "--from", bucket.get("bucket_start_ns"), "--until", "750ms")
                        .size());
        assertEquals(
                1,
                rows("disk", "--from", "0.5s", "--until", "750ms", "--min-duration", bucket.get("max_ns") + "ns")
                        .size());
    }

    private static List<String> findings(Path path) throws IOException {
        return rows(path, "--findings").stream()
                .map(row ->
                        row.get("id") + ": " + row.get("summary").replaceAll(" \\(pid \\d+\\)|, which cost.*|\\.$", ""))
                .sorted()
                .toList();
    }

    @Test
    void eachWastefulPatternIsFoundWithItsFileAndCountWithSpansOrWithout() throws IOException {
        List<String> planted = List.of(
                "failing-call: io failed 120 times in openat with ENOENT on /data/missing.conf",
                "reopen-to-sync: io opened /data/table.db again 12 times while it had it open, only to sync it",
                "sync-per-write: io synced /data/journal.log after a small write 36 times",
                "tiny-io: io made 240 tiny writes to /data/audit.log",
                "tiny-io: io made 480 tiny reads of /data/settings.txt");
        assertEquals(planted, findings(Recordings.folder("wasteful")));
        assertEquals(planted, findings(Recordings.folder("wasteful").resolve("kernel")));
    }

    @ParameterizedTest
    @ValueSource(strings = {"thrifty", "rpc", "saturated"})
    void noneIsFoundWhereTheWorkIsDoneWell(String name) throws IOException {
        assertEquals(List.of(), findings(Recordings.folder(name)));
    }

    @Test
    void theCostOfSyncsIsWhatTheWorkloadMeasuredAroundThem() throws IOException {
        List<CSVRecord> found = rows("disk", "--findings");
        assertEquals(List.of("sync-per-write"), column(found, "id"));
        long measured = sum(Recordings.truth("disk"), "planted_ns");
        assertEquals(0.985 * measured, sum(found, "time_lost_ns"), 0.015 * measured);
    }

    @Test
    void rocksDbsBackgroundThreadsAreAheadOfAnotherProcesssRequests() throws IOException {
        List<String> found = findings(Recordings.folder("rocksdb"));
        assertTrue(
                found.stream()
                        .anyMatch(f -> f.matches("background-io: \\d+ block requests of rocksdb:(high|low) in"
                                + " db_bench, for /data/rocks/\\d+.sst.* vdc")),
                found.toString());
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "--by colour",
                "--bucket 1s",
                "--by time --bucket 0",
                "--min-duration 5",
                "--findings --call read"
            })
    void wrongUsageIsRefused(String options) {
        Recordings.Run run = Recordings.spanwake((Object[]) ("syscalls nowhere " + options).split(" "));
        assertEquals(2, run.status(), run.err());
    }

    @Test
    void textShowsACallOnALine() {
        String text = output(Recordings.folder("wasteful"), "--failed", "--operation", "look-up");
        assertEquals(
                120,
                text.lines()
                        .filter(line -> line.endsWith(
                                "openat(dfd=AT_FDCWD, filename=\"/data/missing.conf\", flags=0, mode=0) = -2 ENOENT"))
                        .count());
    }
}
