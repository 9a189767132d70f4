package org.spanwake.engine;

import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.Writer;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.List;
import java.util.Locale;
import java.util.stream.Stream;
import java.util.zip.ZipEntry;
import java.util.zip.ZipOutputStream;
import org.spanwake.engine.internal.analysis.Analysis;
import org.spanwake.engine.internal.analysis.findings.Findings;
import org.spanwake.engine.internal.analysis.summary.Summarizer;
import org.spanwake.engine.internal.analysis.summary.Summary;
import org.spanwake.engine.internal.io.Progress;
import org.spanwake.engine.internal.output.Format;
import org.spanwake.engine.internal.output.tables.PathOutput;
import org.spanwake.engine.internal.output.tables.SummaryOutput;
import org.spanwake.engine.internal.path.PathSegments;
import org.spanwake.engine.internal.path.Segment;
import org.spanwake.engine.internal.pipeline.Pipeline;
import org.spanwake.engine.internal.source.folders.Folders;

/**
 * Analyses a recording of which one part is arbitrary bytes. It may be refused, but only with an IOException, and its
 * paths must tile their spans. Jazzer drives this from releng/fuzz, and {@link MutationTest} with fixed seeds.
 */
public final class Fuzz {
    enum Target {
        /** The CTF 1.8 metadata of a real user-space trace. */
        TSDL,
        /** Its CTF 2 counterpart. */
        JSON,
        /** A stream of that trace. */
        PACKETS,
        /** A kernel stream with every kind of event that is analysed. */
        KERNEL,
        /** Lines of a CPU, a logger, a method and a message. */
        SYNC,
        /** A span file, which starts with a record in each JSON format. */
        SPANS,
        /** A zip archive of that file. */
        ARCHIVE,
        /** A trace.dat of version 6, beside a span. */
        DAT6,
        /** The same in version 7, with zlib. */
        DAT7,
        /** One CPU's pages in a sound trace.dat, with every kind of event that is converted. */
        PAGES,
        /** A JFR file of a user, beside a sound recording. */
        JFR,
        /** An execution trace of Go, beside a sound recording. */
        GO
    }

    private static final String IDS = "0".repeat(31) + "1 " + "0".repeat(15);
    private static final String MESSAGES = String.join(
            "\n",
            "0 v start " + IDS + "1 " + "0".repeat(16) + " 1 GET /",
            "0 v attach " + IDS + "1 1",
            "0 v start " + IDS + "2 " + "0".repeat(15) + "1 1 task",
            "1 v attach " + IDS + "2 1",
            "1 v log " + IDS + "2 hello",
            "1 v detach ",
            "1 v end " + IDS + "2 2",
            "0 v detach ",
            "1 v attach " + IDS + "1 1",
            "1 v end " + IDS + "1 0 GET /a",
            "2 j start 5:5:0:1 - op",
            "2 j log 5:5:0:1 text",
            "2 j finish 5:5:0:1");

    private static final String RECORDS = """
            {'traceID': 'a', 'processes': {'p': {'serviceName': 'web'}}, 'spans': [{'traceID': 'a', 'spanID': '1',
              'operationName': 'GET', 'startTime': 1700000000000000, 'duration': 900, 'processID': 'p',
              'references': [], 'tags': [{'key': 'k', 'type': 'int64', 'value': 1}], 'logs': []}]}
            [{'traceId': 'a', 'id': '2', 'parentId': '1', 'name': 'call', 'kind': 'CLIENT', 'duration': 500,
              'timestamp': 1700000000000100, 'localEndpoint': {'serviceName': 'web'}}]
            {'resourceSpans': [{'scopeSpans': [{'spans': [{'traceId': '0000000000000000000000000000000a',
              'spanId': '0000000000000003', 'parentSpanId': '0000000000000002', 'name': 'query', 'kind': 2,
              'startTimeUnixNano': '1700000000000200000', 'endTimeUnixNano': '1700000000000400000'}]}]}]}
            """.replace('\'', '"');

    private static final int PAGES_BYTES = 2048;

    private static Fuzz running;

    final byte[] seed;
    private final Target target;
    private final Path folder;
    private final Path replaced;

    /** The start of the replaced file, which stays as it is. */
    private final byte[] prefix;

    Fuzz(Target target, Path folder) throws IOException, InterruptedException {
        this.target = target;
        this.folder = folder;
        if (target == Target.SYNC) {
            story().write(folder);
            replaced = null;
        } else if (target == Target.SPANS || target == Target.ARCHIVE) {
            byte[] records = RECORDS.getBytes(StandardCharsets.UTF_8);
            replaced = Files.write(folder.resolve("input"), target == Target.SPANS ? records : zipOf(records));
        } else if (target == Target.DAT6 || target == Target.DAT7 || target == Target.PAGES) {
            TraceDatTest.writeSpan(folder);
            replaced = Files.write(folder.resolve("trace.dat"), traceDat());
        } else if (target == Target.JFR) {
            story().start(2, 0, 1, "R")
                    .start(2, 1, 2, "S")
                    .end(70, 1, 2)
                    .end(71, 0, 1)
                    .write(folder);
            replaced = stacks().write(folder.resolve("mine.jfr"));
        } else if (target == Target.GO) {
            replaced = GoroutineTest.everyKindOfEvent().write(folder);
        } else if (target == Target.KERNEL) {
            replaced = story().start(2, 0, 1, "R")
                    .start(2, 1, 2, "S")
                    .end(70, 1, 2)
                    .end(71, 0, 1)
                    .write(folder)
                    .resolve("lab/kernel/channel_0");
        } else {
            Path trace = unpackUserTrace(target == Target.JSON ? "ctf2" : "mutex");
            try (Stream<Path> files = Files.list(trace)) {
                replaced = target == Target.PACKETS
                        ? files.filter(file -> file.toString().endsWith("_0"))
                                .findFirst()
                                .orElseThrow()
                        : trace.resolve("metadata");
            }
        }
        byte[] whole = replaced == null ? MESSAGES.getBytes(StandardCharsets.UTF_8) : Files.readAllBytes(replaced);
        prefix = Arrays.copyOf(whole, target == Target.PAGES ? whole.length - PAGES_BYTES : 0);
        seed = Arrays.copyOfRange(whole, prefix.length, whole.length);
    }

    private Path unpackUserTrace(String name) throws IOException, InterruptedException {
        Path archive = Path.of(System.getProperty("spanwake.root"), "test-traces", name + ".tar.xz");
        new ProcessBuilder("tar", "-xf", archive.toString(), "-C", folder.toString(), "--wildcards", "*/ust")
                .inheritIO()
                .start()
                .waitFor();
        return Folders.apartFromTraces(folder).traces().get(0);
    }

    private byte[] traceDat() throws IOException {
        DatWriter dat = new DatWriter();
        dat.version = target == Target.DAT7 ? 7 : 6;
        dat.compression = "zlib";
        dat.instance = "mine";
        dat.pageBytes = target == Target.PAGES ? PAGES_BYTES : 512;
        // The last page of the file is this CPU's.
        byte[] packet =
                HexFormat.of().parseHex("00".repeat(12) + "0800450000280000000040060000" + "07".repeat(20) + "50");
        dat.run(1, 2, 0, 0, 5).event(2, 2, 5, "sys_enter", 257, new long[] {3}).event(3, 2, 5, "path_openat", "/a");
        dat.event(4, 2, 5, "sys_exit_openat", 257, 4).event(5, 2, 5, "send", 54, "lo", packet);
        dat.event(6, 2, 5, "peer_connect", "\2").event(7, 2, 5, "sys_enter", 42, new long[] {4});
        dat.event(8, 2, 5, "new_fd", 6).event(9, 2, 5, "sys_exit", 293, 0).event(10, 2, 5, "task_newtask", 6, 0);
        dat.event(11, 2, 5, "sched_process_fork", 5, 6).event(12, 2, 5, "sched_process_exec", "/b", 5, 6);
        dat.event(13, 2, 5, "block_rq_issue", 1, 2, 3, "FWS")
                .timer(200 * Lab.MS, 2, 1)
                .run(201 * Lab.MS, 2, 5, 2, 1);
        return TraceDatTest.story(dat).bytes();
    }

    private static byte[] zipOf(byte[] content) throws IOException {
        ByteArrayOutputStream bytes = new ByteArrayOutputStream();
        try (ZipOutputStream zip = new ZipOutputStream(bytes)) {
            zip.putNextEntry(new ZipEntry("a/spans.json"));
            zip.write(content);
        }
        return bytes.toByteArray();
    }

    private static JfrWriter stacks() {
        JfrWriter jfr = new JfrWriter().thread(1, "a").thread(2, "b").anchored().collection(41, 49, "G1New", "test");
        jfr.waited("jdk.JavaMonitorEnter", 4, 11.5, 1, "shop.A.buy:2 java.lang.Thread.run", "shop.B");
        jfr.waited("jdk.FileForce", 12.5, 22.5, 1, "shop.A.log:3")
                .waited("jdk.SocketRead", 23.5, 32, 1, "shop.A.get:4");
        jfr.waited("jdk.ThreadPark", 39, 52, 1, "shop.A.take:5", "shop.Lock$Sync");
        return jfr.sample(7, 2, "shop.A.sum:6").sample(9, 2, "shop.A.sum:7").nativeSample(65, 1, "shop.A.zip");
    }

    private static Lab story() {
        Lab lab = new Lab().threads("a", "b", "c").run(1, 0, 1).run(1, 1, 2).run(1, 2, 3);
        lab.await(5, 0, 64, 2).release(10, 1, 64, 1, 0).resume(11, 0, 1, 0).release(12, 0, 64, 0, 0);
        lab.enter(13, 0, "fsync", 3).block(14, 0, "issue", 8).run(15, 0, Lab.UNINTERRUPTIBLE, 0);
        lab.irq(20, 0, () -> lab.block(20, 0, "complete", 8).wake(20, 0, 1, 0))
                .run(21, 0, 1)
                .exit(22, 0, "fsync", 0);
        lab.send(23, 0, 1, 2, 100, 10).sleep(24, 0).send(30, 1, 2, 1, 500, 10).deliver(31, 0, 2, 1, 500, 10, 1);
        lab.event(32, 0, "sched_process_fork", "parent_tid", 1, "child_tid", 7)
                .event(33, 0, "sched_migrate_task", "tid", 7, "dest_cpu", 1);
        return lab.sleep(40, 0)
                .timerWakes(50, 0, 1)
                .run(51, 0, 1)
                .tick(55, 0, 8, 80)
                .run(56, 0, 0)
                .run(60, 0, 1);
    }

    /** Returns the number of spans that were found, or -1 if the input was refused. */
    int analyse(byte[] input) throws IOException {
        if (replaced == null) {
            Lab lab = new Lab();
            int time = 1;
            for (String line :
                    new String(input, StandardCharsets.UTF_8).replace('\0', ' ').split("\n")) {
                String[] parts = (line.substring(0, Math.min(300, line.length())) + "   ").split(" ", 4);
                int cpu = Math.floorMod(parts[0].hashCode(), 3);
                time += 5;
                lab.sync(
                        time,
                        cpu,
                        cpu + 1,
                        "lttng_jul:event",
                        "msg",
                        parts[3].stripTrailing(),
                        "logger_name",
                        parts[1].equals("j") ? "io.jaegertracing.internal.JaegerTracer" : "org.spanwake.sync.v1",
                        "method_name",
                        parts[2],
                        "class_name",
                        "svc");
            }
            lab.writeUserTrace(folder);
        } else {
            // An earlier run may still have the old file mapped.
            Files.delete(replaced);
            Files.write(Files.write(replaced, prefix), input, StandardOpenOption.APPEND);
        }
        Analysis analysis;
        boolean oneFile = target == Target.SPANS || target == Target.ARCHIVE;
        try (Pipeline pipeline = new Pipeline(List.of(oneFile ? replaced : folder), Progress.NONE)) {
            analysis = oneFile ? pipeline.analysis() : pipeline.analysisOfTraces();
        } catch (IOException refusal) {
            return -1;
        }
        Summary summary = Summarizer.summarize(analysis, Progress.NONE);
        SummaryOutput.write(summary, Findings.of(summary), Format.TEXT, Writer.nullWriter());
        PathSegments segments = new PathSegments(analysis.graph());
        if (target == Target.JFR || target == Target.GO) {
            PathOutput.write(analysis, analysis.tree().inOrder().toArray(), Format.CSV, true, Writer.nullWriter());
        }
        for (int span = 0; span < analysis.spans().size(); span++) {
            if (segments.of(span).stream().mapToLong(Segment::duration).sum()
                    != analysis.spans().duration(span)) {
                throw new AssertionError("the path of span " + span + " does not tile it");
            }
        }
        return analysis.spans().size();
    }

    /** The arguments are a target, an empty folder and the folder of its corpus, which gets the seed. */
    public static void fuzzerInitialize(String[] arguments) throws IOException, InterruptedException {
        running = new Fuzz(Target.valueOf(arguments[0].toUpperCase(Locale.ROOT)), Path.of(arguments[1]));
        Files.write(Path.of(arguments[2], "seed"), running.seed);
    }

    public static void fuzzerTestOneInput(byte[] input) throws IOException {
        running.analyse(input);
    }
}
