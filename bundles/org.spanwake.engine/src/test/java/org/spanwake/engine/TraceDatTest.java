package org.spanwake.engine;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertNotEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;
import static org.spanwake.engine.Lab.MS;

import java.io.IOException;
import java.nio.ByteOrder;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;
import org.spanwake.ctf.CtfTrace;
import org.spanwake.ctf.EventReader;
import org.spanwake.ctf.Field;
import org.spanwake.ctf.Selection;
import org.spanwake.ctf.TraceSeries;
import org.spanwake.ctf.model.Clock;
import org.spanwake.ctf.model.EventClass;
import org.spanwake.engine.internal.analysis.Analysis;
import org.spanwake.engine.internal.analysis.findings.Findings;
import org.spanwake.engine.internal.analysis.summary.Summarizer;
import org.spanwake.engine.internal.ftrace.FtraceConverter;
import org.spanwake.engine.internal.ftrace.StateDump;
import org.spanwake.engine.internal.ftrace.TraceDat;
import org.spanwake.engine.internal.ftrace.TracedKernel;
import org.spanwake.engine.internal.io.InputException;
import org.spanwake.engine.internal.io.Progress;
import org.spanwake.engine.internal.model.Counter;
import org.spanwake.engine.internal.model.Tracer;
import org.spanwake.engine.internal.model.kernel.KernelProcess;
import org.spanwake.engine.internal.model.kernel.KernelThread;
import org.spanwake.engine.internal.path.PathSegments;
import org.spanwake.engine.internal.pipeline.Pipeline;
import org.spanwake.engine.internal.source.folders.Folders;
import org.spanwake.engine.internal.text.Words;

/** trace-cmd's files in the forms that no recording of ours has, and what probes add to them. */
class TraceDatTest {
    private static final long[] NO_ARGUMENTS = {};

    @TempDir
    Path folder;

    private final DatWriter dat = new DatWriter();

    /** Thread 1 runs for 10 ms of its span, sleeps for 300 ms until a timer wakes it, and runs for 10 ms more. */
    static DatWriter story(DatWriter dat) {
        dat.event(MS, 0, 0, "softirq_entry", 7).event(MS, 0, 0, "softirq_exit", 7);
        dat.run(2 * MS, 0, 0, 0, 1).run(20 * MS, 0, 1, 1, 0);
        dat.flags = 8;
        dat.timer(160 * MS, 0, 0);
        dat.flags = 0;
        dat.timer(320 * MS, 0, 1).run(320 * MS, 0, 0, 0, 1).run(340 * MS, 0, 1, 1, 0);
        IntStream.range(0, 8).forEach(i -> dat.timer((1 + 50 * i) * MS, 1, 0));
        return dat;
    }

    static void writeSpan(Path folder) throws IOException {
        new Lab().withoutVtid().start(10, 0, 1, "R").end(330, 0, 1).writeUserTrace(folder);
    }

    private Analysis analyse(byte[] file) throws IOException {
        writeSpan(folder);
        Files.write(folder.resolve("anything"), file);
        return Pipeline.analyze(List.of(folder), Progress.NONE);
    }

    private static Map<String, Long> millisByState(Analysis analysis) {
        return new PathSegments(analysis.graph())
                .of(0).stream()
                        .collect(Collectors.groupingBy(
                                segment -> Words.id(segment.state()),
                                Collectors.summingLong(segment -> segment.duration() / MS)));
    }

    @ParameterizedTest
    @CsvSource({
        "6, none, false, 8, 4096, ''",
        "6, none, true, 4, 65536, mine",
        "7, none, true, 8, 16384, ''",
        "7, zlib, false, 4, 4096, mine",
        "7, zstd, true, 4, 8192, ''"
    })
    void everyLayoutGivesTheSamePath(
            int version, String compression, boolean bigEndian, int longBytes, int pageBytes, String instance)
            throws IOException {
        dat.version = version;
        dat.compression = compression;
        dat.order = bigEndian ? ByteOrder.BIG_ENDIAN : ByteOrder.LITTLE_ENDIAN;
        dat.longBytes = longBytes;
        dat.pageBytes = pageBytes;
        dat.instance = instance;
        Analysis analysis = analyse(story(dat).bytes());
        assertEquals(Map.of("running", 20L, "timer", 300L), millisByState(analysis));
        assertEquals(Lab.EPOCH + 10 * MS, analysis.spans().start(0));
        assertEquals(Map.of(), analysis.counters().raised());
    }

    @Test
    void anInstanceOnTheMonotonicClockIsReadDespiteItsLabel() throws IOException {
        dat.instance = "mine";
        dat.clock = "local";
        assertEquals(
                Map.of("running", 20L, "timer", 300L),
                millisByState(analyse(story(dat).bytes())));
    }

    @ParameterizedTest
    @CsvSource({"local, '', 3", "local, mine, -1", "mono, mine, 3", "x86-tsc, '', 900"})
    void anotherClockIsRefused(String label, String instance, long errorMillis) {
        dat.clock = label;
        dat.instance = instance;
        dat.clockError = errorMillis * MS;
        String message = assertThrows(
                        InputException.class, () -> analyse(story(dat).bytes()))
                .getMessage();
        assertTrue(message.contains("anything: its ") && message.contains("trace-cmd record -C mono"), message);
        assertFalse(message.contains("lttng "), message);
    }

    /** The Lab's clock is named after its host. Its trace lasts for 100 s, and has the span running throughout. */
    @ParameterizedTest
    @CsvSource({"'', 0, 1", "lab, 0, 1", "lab, 500000, 2", "other, 0, 2"})
    void besideLttngsTraceOfTheSameHostAndTimeItIsLeftOut(String convertedTo, long laterMillis, int hosts)
            throws IOException {
        Path session = new Lab("lab")
                .threads("a")
                .run(1, 0, 1)
                .start(10, 0, 1, "R")
                .end(330, 0, 1)
                .write(folder.resolve("session"));
        Path file = Files.write(
                (convertedTo.isEmpty() ? session : folder).resolve("trace.dat"),
                story(dat).bytes());
        if (!convertedTo.isEmpty()) {
            new TraceDat(file).convert(session.resolve("tracefs/kernel"), convertedTo, Lab.EPOCH + laterMillis * MS);
        }
        Analysis analysis = Pipeline.analyze(List.of(session), Progress.NONE);
        assertEquals(hosts, analysis.graph().hosts().size());
        assertEquals(2 - hosts, analysis.counters().get(Counter.SECOND_KERNEL_TRACES));
        assertEquals(Map.of("running", 320L), millisByState(analysis));
    }

    @Test
    void aFileFromAnotherTimeIsRefused() {
        dat.run(500_000 * MS, 0, 0, 0, 1);
        String message =
                assertThrows(InputException.class, () -> analyse(dat.bytes())).getMessage();
        assertTrue(message.contains("time since boot"), message);
    }

    @ParameterizedTest
    @CsvSource({"700, '', 700", "-1, '', 1", "-1, overrun: 55, 55"})
    void aLossIsCountedAndItsTimeIsUnknown(long marked, String statistics, long counted) throws IOException {
        dat.statistics = statistics;
        dat.run(2 * MS, 0, 0, 0, 1).run(20 * MS, 0, 1, 1, 0).lose(0, marked);
        Analysis analysis =
                analyse(dat.run(320 * MS, 0, 0, 0, 1).run(340 * MS, 0, 1, 1, 0).bytes());
        assertEquals(counted, analysis.counters().get(Counter.DISCARDED_EVENTS));
        assertEquals(Map.of("running", 20L, "unknown", 300L), millisByState(analysis));
        String advice =
                Findings.of(Summarizer.summarize(analysis, Progress.NONE)).toString();
        assertTrue(advice.contains("trace-cmd record") && !advice.contains("lttng"), advice);
    }

    @Test
    void whatAFullBufferRefusedIsMissingAfterItsLastEvent() throws IOException {
        dat.statistics = "dropped events: 9\n";
        Analysis analysis = analyse(dat.run(2 * MS, 0, 0, 0, 1)
                .timer(30 * MS, 0, 0)
                .timer(400 * MS, 1, 0)
                .bytes());
        assertEquals(9, analysis.counters().get(Counter.DISCARDED_EVENTS));
        assertTrue(millisByState(analysis).get("unknown") >= 300);
    }

    @Test
    void aCutFileGivesItsWholePagesOrIsRefused() throws IOException {
        dat.version = 6;
        dat.pageBytes = 256;
        byte[] whole = story(dat).bytes();
        Analysis analysis = analyse(Arrays.copyOf(whole, whole.length - 300));
        assertEquals(
                List.of(folder.resolve("anything") + ": events end early on CPU 1 (cut off)"),
                analysis.counters().notes());
        dat.version = 7;
        byte[] cut = Arrays.copyOf(dat.bytes(), whole.length - 300);
        assertTrue(assertThrows(InputException.class, () -> analyse(cut))
                .getMessage()
                .contains("cut off"));
    }

    /** Converts the file, and gives each event as its name and the values of those of some fields that it has. */
    private List<String> converted(String... fields) throws IOException {
        Path file = Files.write(folder.resolve("trace.dat"), dat.bytes());
        Path kernel = Files.createTempDirectory(folder, "kernel");
        new TraceDat(file).convert(kernel, "", 0);
        CtfTrace trace = CtfTrace.open(kernel);
        List<String> events = new ArrayList<>();
        Selection selection = new Selection();
        for (EventClass type : trace.metadata().events()) {
            Field[] present = Stream.of(fields)
                    .filter(name -> Field.Shape.of(type.field(name)) != null)
                    .map(name -> new Field(name, Field.Shape.of(type.field(name)), false))
                    .toArray(Field[]::new);
            selection.add(
                    trace,
                    type,
                    event -> {
                        StringBuilder text = new StringBuilder(type.name());
                        for (int i = 0; i < present.length; i++) {
                            int slot = i;
                            if (event.has(slot)) {
                                text.append(' ')
                                        .append(
                                                switch (present[slot].shape()) {
                                                    case INTEGER -> event.integer(slot);
                                                    case TEXT -> event.text(slot);
                                                    case INTEGERS ->
                                                        IntStream.range(0, event.length(slot))
                                                                .mapToObj(index -> event.element(slot, index))
                                                                .toList();
                                                });
                            }
                        }
                        events.add(text.toString());
                    },
                    present);
        }
        new EventReader(List.of(trace), time -> time, selection, gap -> {}, bytes -> {}).readAll();
        return events;
    }

    @ParameterizedTest
    @ValueSource(strings = {"probe raw", "raw probe", "named probe raw", "raw interrupt named probe", "probe named"})
    void aCallIsWrittenOnceWithItsPathInWhicheverOrderItsEventsCome(String order) throws IOException {
        String path = "/srv/" + "x".repeat(150);
        for (String source : order.split(" ")) {
            dat.flags = source.equals("interrupt") ? 8 : 0;
            switch (source) {
                case "probe" -> dat.event(MS, 0, 5, "path_openat", path);
                case "raw" -> dat.event(MS, 0, 5, "sys_enter", 257, new long[] {0xFFFFFF9CL, 4096, 2});
                case "named" -> dat.event(MS, 0, 5, "sys_enter_openat", 257, 0xFFFFFF9CL, 4096, 2);
                default -> dat.event(MS, 0, 5, "local_timer_entry", 236);
            }
        }
        dat.event(2 * MS, 0, 5, "sys_exit_openat", 257, 3).event(2 * MS, 0, 5, "sys_exit", 257, 3);
        // The probe has missed this one, which must not get the other's path.
        dat.event(3 * MS, 0, 5, "sys_enter", 257, new long[] {7, 0, 0}).event(4 * MS, 0, 5, "sys_exit", 257, -2);
        List<String> events = converted("dfd", "filename", "flags", "ret");
        assertEquals(order.contains("interrupt"), events.remove("x86_irq_vectors_local_timer_entry"));
        assertEquals(
                List.of(
                        "syscall_entry_openat -100 " + path + " 2",
                        "syscall_exit_openat 3",
                        "syscall_entry_openat 7  0",
                        "syscall_exit_openat -2"),
                events);
    }

    @ParameterizedTest
    @CsvSource({"x86_64, 202, futex", "aarch64, 98, futex", "aarch64, 202, accept", "s390x, 238, unknown_238"})
    void aNumberIsNamedByTheMachinesTable(String machine, int number, String name) throws IOException {
        dat.machine = machine;
        dat.event(MS, 0, 5, "sys_enter", number, NO_ARGUMENTS).event(MS, 0, 5, "sys_exit", -1, 0);
        assertEquals(List.of("syscall_entry_" + name), converted());
    }

    @Test
    void probesGivePeersAndTheDescriptorsOfAPipe() throws IOException {
        byte[] v4 = HexFormat.of().parseHex("02001f90" + "0a000007");
        byte[] v6 = HexFormat.of().parseHex("0a000050" + "00000000" + "20010db8" + "0".repeat(20) + "0001");
        dat.event(1, 0, 5, "sys_enter", 42, new long[] {3}).event(2, 0, 5, "peer_connect", v4);
        dat.event(3, 0, 5, "peer_accept", v6).event(4, 0, 5, "new_fd", 4).event(5, 0, 5, "sys_exit", 288, 4);
        dat.event(6, 0, 5, "new_fd", 8).event(7, 0, 5, "new_fd", 9).event(8, 0, 5, "sys_exit", 293, 0);
        assertEquals(
                List.of(
                        "syscall_entry_connect 2 8080 [10, 0, 0, 7] []",
                        "syscall_exit_accept4 10 80 [] [8193, 3512, 0, 0, 0, 0, 0, 1]",
                        "syscall_exit_pipe2 [8, 9]"),
                converted("family", "dport", "sport", "v4addr", "v6addr", "fildes"));
    }

    @Test
    void aPacketKeepsItsHeadersAndNeverItsPayload() throws IOException {
        String ethernet = "00".repeat(12);
        String secret = HexFormat.of().formatHex("SECRET".getBytes(StandardCharsets.US_ASCII));
        String udp = "45000022" + "00000000" + "40110000" + "0a000001" + "0a000002" + "00350036000e0000" + secret;
        String tcp = "60000000001a0640" + "00".repeat(32) + "00500051" + "00000007" + "00000009" + "5018ffff00000000";
        for (String packet : List.of(ethernet + "0800" + udp, udp, ethernet + "86dd" + tcp + secret, secret)) {
            dat.event(MS, 0, 5, "net_dev_queue", 48)
                    .event(MS, 0, 5, "send", 48, "eth0", HexFormat.of().parseHex(packet));
        }
        String v6 = "network_header.ipv6.transport_header.tcp.";
        assertEquals(
                List.of(
                        "net_dev_queue eth0 [10, 0, 0, 2] 54",
                        "net_dev_queue eth0 [10, 0, 0, 2] 54",
                        "net_dev_queue eth0 7 5 24",
                        "net_dev_queue eth0"),
                converted(
                        "name",
                        "network_header.ipv4.daddr",
                        "network_header.ipv4.transport_header.udp.dest_port",
                        v6 + "seq",
                        v6 + "data_offset",
                        v6 + "flags"));
        for (Path file : Folders.allFiles(folder)) {
            assertEquals(
                    file.endsWith("trace.dat"),
                    Files.readString(file, StandardCharsets.ISO_8859_1).contains("SECR"));
        }
    }

    @Test
    void aBlockRequestsLettersBecomeLttngsBits() throws IOException {
        for (String letters : List.of("WS", "RA", "FF", "FWFSM", "N")) {
            dat.event(MS, 0, 5, "block_rq_issue", 1, 2, 3, letters);
        }
        assertEquals(
                Stream.of(1 | 32, 4 | 8, 1024 | 256, 1024 | 1 | 512 | 32 | 64, 0)
                        .map(bits -> "block_rq_issue " + bits)
                        .toList(),
                converted("rwbs"));
    }

    @Test
    void aCpuThatIsQuietForSecondsKeepsItsTimes() throws IOException {
        dat.timer(MS, 1, 0).timer(9500 * MS, 1, 0).run(9000 * MS, 0, 0, 0, 1).run(9400 * MS, 0, 1, 1, 0);
        new Lab().withoutVtid().start(9100, 0, 1, "R").end(9300, 0, 1).writeUserTrace(folder);
        Files.write(folder.resolve("trace.dat"), dat.bytes());
        assertEquals(Map.of("running", 200L), millisByState(Pipeline.analyze(List.of(folder), Progress.NONE)));
    }

    @Test
    void aStateDumpNamesThreadsAndTheirNamespaces() throws IOException {
        TracedKernel kernel = new TracedKernel("vm", "6.12", "x86_64", ByteOrder.LITTLE_ENDIAN, 8);
        FtraceConverter converter =
                new FtraceConverter(folder, kernel, Clock.DEFAULT, Tracer.TRACEFS, List.of(), new TraceSeries());
        StateDump dump = converter.stateDump();
        dump.begin(MS);
        dump.thread(71, 70, 1, "worker", 'S', 0);
        dump.namespace(71, 2, 1, 1, 4_026_532_000L);
        dump.end(2 * MS);
        converter.close(0, 3 * MS);
        try (Pipeline pipeline = new Pipeline(List.of(folder), Progress.NONE)) {
            Analysis analysis = pipeline.analysisOfTraces();
            KernelThread thread =
                    analysis.tracedHosts().get(0).kernel().threads().get(0);
            assertEquals("worker", thread.name());
            assertEquals(70, thread.process().pid());
            assertEquals(new KernelThread.Namespace(1, 2, 4_026_532_000L), thread.namespace());
            assertEquals(Tracer.TRACEFS, analysis.tracer());
        }
    }

    @Test
    void aKeptCopyIsReusedAndStillNamesTheLinksThatLedOutside(@TempDir Path elsewhere) throws Exception {
        analyse(story(dat).bytes());
        Files.createSymbolicLink(folder.resolve("cache"), Path.of("/mnt/cache"));
        Path archive = elsewhere.resolve("all.tar");
        assertEquals(
                0,
                new ProcessBuilder("tar", "-cf", archive.toString(), "-C", folder.toString(), ".")
                        .start()
                        .waitFor());
        List<Path> kernels = new ArrayList<>();
        for (int opening = 0; opening < 2; opening++) {
            try (Pipeline pipeline =
                    new Pipeline(List.of(archive), Progress.NONE).withUnpackFolder(elsewhere.resolve("kept"))) {
                assertEquals(1, pipeline.analysis().counters().get(Counter.IGNORED_FILES));
                kernels.add(pipeline.traceFolders().get(0).get(0).path());
            }
        }
        assertEquals(kernels.get(0), kernels.get(1));
    }

    @Test
    void aNewThreadJoinsItsParentsProcessAndANewProcessDoesNot() throws IOException {
        dat.run(MS, 0, 0, 0, 1);
        dat.event(2 * MS, 0, 1, "task_newtask", 2, 0x3d0f00).event(2 * MS, 0, 1, "sched_process_fork", 1, 2);
        dat.event(3 * MS, 0, 1, "task_newtask", 3, 0x1200000).event(3 * MS, 0, 1, "sched_process_fork", 1, 3);
        Map<Integer, KernelProcess> processes =
                analyse(dat.run(400 * MS, 0, 1, 1, 0).bytes()).tracedHosts().get(0).kernel().threads().stream()
                        .collect(Collectors.toMap(KernelThread::tid, KernelThread::process));
        assertEquals(processes.get(1), processes.get(2));
        assertNotEquals(processes.get(1), processes.get(3));
        assertEquals(3, processes.get(3).pid());
    }
}
