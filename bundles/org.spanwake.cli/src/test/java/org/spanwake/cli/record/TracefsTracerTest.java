package org.spanwake.cli.record;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.commons.io.file.PathUtils;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.spanwake.ctf.CtfTrace;
import org.spanwake.ctf.EventReader;
import org.spanwake.ctf.Field;
import org.spanwake.ctf.Gap;
import org.spanwake.ctf.Selection;
import org.spanwake.engine.internal.model.Pause;

/** The tracer on a {@link FakeKernel}. {@code test-traces/recorder/scenarios-tracefs} tries it on a real one. */
class TracefsTracerTest {
    private static final long GIB = 1 << 30;

    private final List<String> said = new ArrayList<>();
    private final List<Gap> gaps = new ArrayList<>();
    private FakeKernel kernel;
    private Path output;
    private @Nullable Tracer opened;

    @BeforeEach
    void makeKernel(@TempDir Path root) throws IOException {
        kernel = new FakeKernel(root);
        output = Files.createDirectory(root.resolve("out"));
    }

    /** Only a real instance can be removed with its files in it. */
    @AfterEach
    void close() throws IOException {
        if (opened != null) {
            opened.finish();
            PathUtils.deleteDirectory(kernel.instance);
            opened.close();
            opened = null;
        }
    }

    private Tracer tracer(long bufferBytes, Options.@Nullable Flight flight, Profile... profiles) {
        Options options = new Options(
                output,
                TracerKind.TRACEFS,
                List.of(),
                null,
                null,
                null,
                Set.of(profiles),
                bufferBytes,
                true,
                true,
                false,
                false,
                flight);
        TracefsInstance instance = new TracefsInstance(kernel.files, FakeKernel.INSTANCE);
        opened = new TracefsTracer(options, new Machine(1, 1, GIB, GIB, GIB, GIB), kernel.files, instance, said::add);
        return opened;
    }

    private Tracer.Totals record(Profile... profiles) throws IOException {
        Tracer tracer = tracer(1 << 20, null, profiles);
        tracer.prepare();
        tracer.start();
        return tracer.finish();
    }

    /** Each event of a name, as its numbers and then its texts. */
    private List<String> events(Path folder, String name, String numbers, String... texts) throws IOException {
        List<CtfTrace> traces;
        try (Stream<Path> below = Files.walk(folder)) {
            traces = CtfTrace.openAll(below.filter(CtfTrace::isTrace).toList());
        }
        assertEquals(1, traces.size());
        CtfTrace trace = traces.get(0);
        List<Field> fields = new ArrayList<>(
                Stream.of(numbers.split(" ")).map(Field::integer).toList());
        int count = fields.size();
        Stream.of(texts).map(Field::text).forEach(fields::add);
        List<String> found = new ArrayList<>();
        Selection selection = new Selection();
        for (var type : trace.metadata().events()) {
            if (type.name().equals(name)) {
                selection.add(
                        trace,
                        type,
                        event -> found.add(IntStream.range(0, fields.size())
                                .mapToObj(slot -> slot < count ? Long.toString(event.integer(slot)) : event.text(slot))
                                .collect(Collectors.joining(" "))),
                        fields.toArray(Field[]::new));
            }
        }
        gaps.clear();
        new EventReader(traces, time -> time, selection, gaps::add, bytes -> {}).readAll();
        return found;
    }

    /** The counts in the gaps of a kind that {@link #events} last met, where they are not 0. */
    private List<Long> counts(Gap.Kind kind) {
        return gaps.stream()
                .filter(gap -> gap.kind() == kind && gap.count() > 0)
                .map(Gap::count)
                .toList();
    }

    private Tracer flightRecorder() throws IOException {
        Tracer tracer = tracer(1 << 20, new Options.Flight(Duration.ofSeconds(1), Duration.ZERO, null));
        tracer.prepare();
        tracer.start();
        return tracer;
    }

    private String written(String file) throws IOException {
        return Files.readString(kernel.instance.resolve(file));
    }

    @Test
    void theInstanceIsOnTheMonotonicClockAndItsLossesAreMarkedAndCounted() throws IOException {
        kernel.switchTo(815, 1234);
        List<String> told = record().losses();
        assertEquals(List.of("815"), events(output, "sched_switch", "next_tid"));
        assertEquals(List.of(1234L), counts(Gap.Kind.DISCARDED_EVENTS));
        assertTrue(told.toString().contains("1,234 events. Record again with --buffer-size 4M"), told.toString());
        assertEquals(
                "mono\n1024\n0\n1\n0\n", written("trace_clock") + written("buffer_size_kb") + written("tracing_on"));
        assertTrue(written("trace_options").startsWith("overwrite\ndisable_on_free\n"));
    }

    @Test
    void theStateDumpIsWhatProcfsSays() throws IOException {
        assertEquals(List.of(), record(Profile.SYSCALLS).losses());
        assertEquals(
                List.of("815 812 800 3 a) S (b"),
                events(output, "lttng_statedump_process_state", "tid pid ppid cpu", "name"));
        assertEquals(
                List.of("815 4 1 1 4026532200"),
                events(output, "lttng_statedump_process_pid_ns", "tid vtid vpid ns_level ns_inum"));
        assertEquals(
                List.of("5 " + Integer.parseInt("2102001", 8) + " /data/audit.log"),
                events(output, "lttng_statedump_file_descriptor", "fd flags", "filename"));
        assertEquals(
                List.of((254 << 20 | 32) + " vdc"), events(output, "lttng_statedump_block_device", "dev", "diskname"));
    }

    @Test
    void whatTheKernelLacksIsNamedAndTheRestIsRecorded() throws IOException {
        kernel.switchTo(815, 0);
        record();
        assertEquals(List.of("815"), events(output, "sched_switch", "next_tid"));
        assertEquals(List.of(), events(output, "lttng_statedump_file_descriptor", "fd"));
        for (String lack : List.of("block/block_rq_issue", "packets are not recorded", "spanwake_swap_fault_entry")) {
            assertTrue(said.toString().contains(lack), said.toString());
        }
    }

    @Test
    void onlyItsOwnProbesAndThoseOfDeadRecordersAreRemoved() throws IOException {
        Path dead = Files.createDirectory(kernel.instance.resolveSibling("spanwake_77_0000000b"));
        Path alive = Files.createDirectory(kernel.instance.resolveSibling("spanwake_812_0000000c"));
        String before = FakeKernel.OTHERS_PROBE + "p:spanwake_812_0000000c/a f\nr64:spanwake_78_0000000d/b f\n";
        Path probes = Files.writeString(kernel.files.tracefs().resolve("dynamic_events"), before);
        record();
        close();
        assertEquals(List.of(false, true), List.of(Files.exists(dead), Files.exists(alive)));
        assertTrue(Files.readString(probes).startsWith(before + "-:spanwake_78_0000000d/b\n"));
        List<String> lines = Files.readAllLines(probes);
        List<String> own = lines.subList(4, lines.size());
        List<String> defined = own.stream()
                .filter(line -> !line.startsWith("-"))
                .map(line -> line.replaceFirst("^\\w+(:\\S+).*", "-$1"))
                .toList();
        assertTrue(defined.size() >= 4 && defined.stream().allMatch(line -> line.contains(FakeKernel.INSTANCE + "/")));
        assertEquals(defined, own.subList(defined.size(), own.size()));
    }

    @Test
    void whatASnapshotHasOverwrittenIsNoLoss() throws IOException {
        Tracer tracer = flightRecorder();
        kernel.switchTo(815, 1234);
        tracer.pause();
        assertTrue(PathUtils.isEmptyDirectory(output));
        assertFalse(tracer.snapshot(1000, output.resolve("small")).isPresent());
        Path snapshot = tracer.snapshot(GIB, output.resolve("slow")).orElseThrow();
        assertEquals(List.of("815"), events(snapshot, "sched_switch", "next_tid"));
        assertEquals(List.of(), counts(Gap.Kind.DISCARDED_EVENTS));
        assertEquals(List.of("815"), events(snapshot, "lttng_statedump_process_state", "tid"));
    }

    @Test
    void aSnapshotThatIsCutToFitSaysThatItsStartIsMissing() throws IOException {
        Tracer tracer = flightRecorder();
        kernel.switchTo(814, 0);
        kernel.switchTo(815, 0);
        tracer.pause();
        tracer.snapshot(CpuBuffer.newPage().length, output.resolve("slow"));

        assertEquals(List.of("815"), events(output, "sched_switch", "next_tid"));
        // Otherwise the CPU would seem to have been idle until then.
        assertEquals(List.of(1L), counts(Gap.Kind.OUTSIDE));
    }

    @Test
    void snapshotsAreOneTraceWithPausesAndOneThatIsLeftOutIsMissed() throws IOException {
        Tracer tracer = flightRecorder();
        for (int tid = 1; tid <= 3; tid++) {
            kernel.switchTo(tid, 0);
            tracer.pause();
            tracer.snapshot(GIB, output.resolve("slow-" + tid));
            tracer.resume();
            assertEquals(
                    tid == 1 ? 0 : 1,
                    Pause.read(output.resolve("slow-" + tid + "/kernel")).size());
        }
        assertEquals(List.of("1", "2", "3"), events(output, "sched_switch", "next_tid"));
        assertEquals(List.of(), counts(Gap.Kind.MISSING_PACKETS));

        PathUtils.deleteDirectory(output.resolve("slow-2"));
        assertEquals(List.of("1", "3"), events(output, "sched_switch", "next_tid"));
        assertFalse(counts(Gap.Kind.MISSING_PACKETS).isEmpty());
    }

    @Test
    void chunksAreOneTraceWithNoGapAndEachHasAStateDump() throws IOException {
        Tracer tracer = tracer(1 << 20, null);
        tracer.prepare();
        Path chunks = Files.createDirectory(output.resolve("chunks"));
        kernel.switchTo(815, 0);
        tracer.start();
        for (int number = 0; number < 3; number++) {
            tracer.rotate(chunks.resolve("chunk-" + number));
            tracer.dumpState();
            assertEquals(
                    List.of("815"), events(chunks.resolve("chunk-" + number), "lttng_statedump_process_state", "tid"));
        }
        assertEquals(List.of("815"), events(chunks, "sched_switch", "next_tid"));
        assertTrue(gaps.stream().allMatch(gap -> gap.kind() == Gap.Kind.OUTSIDE), gaps.toString());
        assertTrue(PosixFilePermissions.toString(Files.getPosixFilePermissions(chunks.resolve("chunk-2/kernel")))
                .endsWith("---"));
        PathUtils.deleteDirectory(chunks.resolve("chunk-1"));
        events(chunks, "sched_switch", "next_tid");
        assertFalse(counts(Gap.Kind.MISSING_PACKETS).isEmpty());
    }

    private void assertRefused(long bufferBytes, String remedy) throws IOException {
        String message = assertThrows(IOException.class, tracer(bufferBytes, null)::prepare)
                .getMessage();
        assertTrue(String.valueOf(message).contains(remedy), message);
        assertEquals("", written("tracing_on"));
        opened = null;
    }

    @ParameterizedTest
    @CsvSource({
        "sys/kernel/security/lockdown, none integrity [confidentiality], lockdown=integrity",
        "proc/self/timens_offsets, monotonic 5000 0, time namespace"
    })
    void aKernelThatCannotBeTracedGetsItsRemedy(String file, String text, String remedy) throws IOException {
        FakeKernel.write(output.getParent(), file, text);
        assertRefused(1 << 20, remedy);
    }

    @Test
    void aContainerIsToldToShareTheHostsIds() throws IOException {
        FakeKernel.link(kernel.files.proc(), "self/ns/pid", "pid:[4026532200]");
        assertRefused(1 << 20, "hostPID");
    }

    @Test
    void buffersThatWouldExhaustTheMemoryAreRefused() throws IOException {
        assertRefused(2 * GIB, "smaller --buffer-size");
    }

    @Test
    void aUserIsToldToUseSudoAndRootIsNot() {
        TracefsAccess access = new TracefsAccess(kernel.files);
        IOException denied = new IOException("mount: must be superuser to use mount.");
        assertTrue(String.valueOf(access.explain(denied, false).getMessage()).contains("sudo"));
        assertFalse(String.valueOf(access.explain(denied, true).getMessage()).contains("sudo"));
    }
}
