package org.spanwake.engine.internal.pipeline;

import java.io.IOException;
import java.io.Writer;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.apache.commons.io.function.IOSupplier;
import org.jspecify.annotations.Nullable;
import org.spanwake.engine.internal.analysis.Analysis;
import org.spanwake.engine.internal.analysis.findings.RecordingCheck;
import org.spanwake.engine.internal.analysis.summary.Summarizer;
import org.spanwake.engine.internal.analysis.summary.Summary;
import org.spanwake.engine.internal.analysis.syscalls.SyscallReader;
import org.spanwake.engine.internal.io.HttpEndpoint;
import org.spanwake.engine.internal.io.InputException;
import org.spanwake.engine.internal.io.Progress;
import org.spanwake.engine.internal.model.Counters;
import org.spanwake.engine.internal.model.TraceFolder;
import org.spanwake.engine.internal.model.carryover.Carryover;
import org.spanwake.engine.internal.model.spans.Spans;
import org.spanwake.engine.internal.model.spans.TraceId;
import org.spanwake.engine.internal.output.OutputFile;
import org.spanwake.engine.internal.source.TraceSource;
import org.spanwake.engine.internal.source.folders.Recording;
import org.spanwake.engine.internal.source.spanfile.JaegerServer;
import org.spanwake.engine.internal.source.spanfile.SpanFile;
import org.spanwake.engine.internal.text.Words;
import org.spanwake.engine.internal.totals.RequestTable;

/**
 * The entry to the engine for every front end. It opens a recording, runs the stages that a result needs, and keeps the
 * results in an index. The recording is opened only if the index lacks the answer. Closing deletes what was unpacked.
 *
 * <p>Set it up with the {@code with} methods before asking for any result. Only one thread at a time may use it.
 */
public final class Pipeline implements AutoCloseable {
    private final List<Path> paths;
    private final Progress progress;
    private final List<Path> outputs = new ArrayList<>();
    private List<Path> furtherSpanFiles = List.of();
    private List<String> packages = List.of();
    private GivenClocks clocks = GivenClocks.NONE;
    private @Nullable IndexFolder cache;
    private @Nullable JaegerServer jaeger;
    private @Nullable Path unpackFolder;
    private @Nullable Recording recording;
    private Index index = Index.NONE;

    /** Opens one recording, whose paths are session folders, archives of them, or span files. */
    public Pipeline(List<Path> paths, Progress progress) {
        this.paths = List.copyOf(paths);
        this.progress = progress;
    }

    /** Analyses a recording with no index. */
    public static Analysis analyze(List<Path> paths, Progress progress) throws IOException {
        try (Pipeline pipeline = new Pipeline(paths, progress)) {
            return pipeline.analysis();
        }
    }

    /** Whether a file's first bytes are those of a span file. This unpacks no archive. */
    public static boolean isSpanFile(Path path) throws IOException {
        return Recording.isSpanFile(path);
    }

    public static boolean isTrace(Path path) {
        return Recording.isTrace(path);
    }

    /** Writes a span file with Jaeger's copies of the traces of some spans. It fails if the server has none of them. */
    public static void fetchTraces(HttpEndpoint server, Spans spans, Writer out, Progress progress) throws IOException {
        List<TraceId> ids = JaegerServer.tracesOf(spans);
        JaegerServer.Receiver append = (id, json) ->
                out.append(new String(json, StandardCharsets.UTF_8).strip()).append('\n');
        if (new JaegerServer(server).fetch(ids, append, progress) == 0) {
            throw new InputException(server + " has none of the recording's " + Words.count(ids.size(), "trace")
                    + ". They may have expired, or have gone to another server.");
        }
    }

    /** Keeps results in a folder, or nowhere for null. */
    public Pipeline withIndex(@Nullable IndexFolder folder) {
        cache = folder;
        return this;
    }

    /** Adds the span files and runtimes' traces among some further files and folders, which need not hold any. */
    public Pipeline withSpanFiles(List<Path> further) {
        furtherSpanFiles = further;
        return this;
    }

    /** Unpacks archives once below a folder, and keeps them there, so that their traces outlast this pipeline. */
    public Pipeline withUnpackFolder(Path folder) {
        unpackFolder = folder;
        return this;
    }

    public Pipeline withJaeger(HttpEndpoint server) {
        jaeger = new JaegerServer(server);
        return this;
    }

    /**
     * Names the application's packages, whose frames results then quote. With none, that is all but known libraries.
     */
    public Pipeline withPackages(List<String> names) {
        packages = List.copyOf(names);
        return this;
    }

    public Pipeline withClocks(GivenClocks given) {
        clocks = given;
        return this;
    }

    /** Notes a file that will be written, so that it is refused if it is one of the inputs. Null stands for none. */
    public Pipeline withOutput(@Nullable Path file) throws IOException {
        if (file != null) {
            OutputFile.check(file, paths);
            outputs.add(file);
        }
        return this;
    }

    /** The paths as the user gave them, for messages. */
    public String label() {
        return Recording.label(paths);
    }

    private Recording recording() throws IOException {
        if (recording == null) {
            recording = Recording.open(paths, furtherSpanFiles, unpackFolder);
        }
        checkOutputs(recording.spanFiles().stream().map(SpanFile::path));
        return recording;
    }

    private void checkOutputs(Stream<Path> spanFiles) throws IOException {
        List<Path> inputs = spanFiles.toList();
        for (Path output : outputs) {
            OutputFile.check(output, inputs);
        }
    }

    /** The trace folders of each host. The first of a host is the one whose clock offset is used for all. */
    public List<List<TraceFolder>> traceFolders() throws IOException {
        return recording().hosts().stream().map(TraceSource::folders).toList();
    }

    public List<Path> spanFiles() throws IOException {
        return recording().spanFiles().stream().map(SpanFile::path).toList();
    }

    /** The files of the JDK Flight Recorder. */
    public List<Path> runtimeTraces() throws IOException {
        return Stream.concat(recording().jfrFiles().stream(), recording().goTraces().stream())
                .toList();
    }

    /** What the traces lack for any path to be computed, and how to record it. This reads no events. */
    public Optional<String> missing() throws IOException {
        return Prerequisites.missing(recording());
    }

    /** What was found at the paths and left out, or is damaged. This reads no events. */
    public Counters inputCounters() throws IOException {
        return recording().counters();
    }

    /** Whether the traces declare events about spans, as they do once an emitter has joined their session. */
    public boolean declaresSpanEvents() throws IOException {
        return recording().hosts().stream().anyMatch(host -> host.has(TraceSource.Content.SPANS));
    }

    /** Whether the traces hold any event about a span. This reads only as far as the first. */
    public boolean hasSpanEvents() throws IOException {
        for (TraceSource host : recording().hosts()) {
            if (host.hasSpanEvent()) {
                return true;
            }
        }
        return false;
    }

    public RecordingCheck check() throws IOException {
        if (recording().hosts().isEmpty()) {
            throw new InputException(missing().orElseThrow());
        }
        Analysis analysis = analyzer().analyzeWithFiles(clocks);
        return RecordingCheck.of(
                Summarizer.summarize(analysis, progress),
                recording().hosts(),
                recording().tracer());
    }

    /** The analysis of a recording that must have spans. */
    public Analysis analysis() throws IOException {
        // A Jaeger server's answers may change at any time, so results that use one are not cached.

        index = cache != null && jaeger == null ? openIndex(cache) : Index.NONE;
        return indexed(() -> analyzer().analyze(clocks, jaeger));
    }

    /** The analysis of whatever traces there are, even of a kernel trace alone. It uses no span files and no index. */
    public Analysis analysisOfTraces() throws IOException {
        return analyzer().analyzeAsIs(clocks);
    }

    /**
     * The analysis of a recording that must have system calls. It needs no spans, unless span files or a server are
     * given.
     */
    public Analysis analysisForSyscalls() throws IOException {
        Prerequisites.requireSyscalls(recording());
        if (jaeger != null || !spanFiles().isEmpty()) {
            return analysis();
        }
        // A recording that analysis() refuses is not cached, or a later analysis() would load it and not refuse it.
        index = cache != null && missing().isEmpty() ? openIndex(cache) : Index.NONE;
        return indexed(this::analysisOfTraces);
    }

    /** Analyses one window of a long recording as it is, with what its earlier windows have handed on. */
    public Analysis analysisOfWindow(Carryover carryover) throws IOException {
        return new Analyzer(recording(), carryover, progress)
                .analyzeAsIs(clocks)
                .withPackages(packages);
    }

    private Analyzer analyzer() throws IOException {
        return new Analyzer(recording(), new Carryover(), progress);
    }

    private Index openIndex(IndexFolder folder) throws IOException {
        StringBuilder settings = new StringBuilder(clocks.describe());
        // A Java without this module reads no stacks.
        settings.append(ModuleLayer.boot().findModule("jdk.jfr").isPresent());
        if (!furtherSpanFiles.isEmpty()) {
            for (Path file : Stream.concat(runtimeTraces().stream(), spanFiles().stream())
                    .toList()) {
                settings.append('\n').append(Fingerprint.describe(file));
            }
        }
        return Index.of(folder, paths, settings.toString());
    }

    private Analysis indexed(IOSupplier<Analysis> compute) throws IOException {
        Analysis analysis = index.getRespelt("analysis", AnalysisColumns::load, compute, AnalysisColumns::save);
        if (recording == null) {
            // It came from the index, so nothing has yet looked at the span files.
            checkOutputs(analysis.join().sources().stream().map(Path::of));
        }
        if (analysis.spans().size() == 0) {
            index = Index.NONE;
        }
        return analysis.withPackages(packages);
    }

    /** The summary of all requests of this pipeline's analysis. */
    public Summary summary(Analysis analysis) throws IOException {
        IOSupplier<Summary> compute = () -> Summarizer.summarize(analysis, progress);
        // The index keeps one summary, and its frames are those of no particular packages.
        return !packages.isEmpty()
                ? compute.get()
                : index.get("summary", row -> Summary.load(row, analysis), compute, Summary::save);
    }

    /** The totals of each request of this pipeline's analysis. */
    public RequestTable requests(Analysis analysis) throws IOException {
        return index.get(
                "requests", RequestTable::new, () -> new RequestTable(analysis.graph(), progress), RequestTable::save);
    }

    /** A reader of the system calls of this recording's analysis. It can be used until this pipeline is closed. */
    public SyscallReader syscalls(Analysis analysis) throws IOException {
        Prerequisites.requireSyscalls(recording());
        List<TraceSource> hosts = recording().hosts();
        return new SyscallReader(hosts, clocks.corrected(hosts, analysis.clocks()), analysis);
    }

    /** Writes the results that the index lacked. Returns a warning if that failed. */
    public Optional<String> saveIndex() {
        return index.save();
    }

    @Override
    public void close() throws IOException {
        if (recording != null) {
            recording.close();
        }
    }
}
