package org.spanwake.spark;

import com.carrotsearch.hppc.IntLongHashMap;
import java.io.IOException;
import java.time.Instant;
import java.time.LocalDate;
import java.time.ZoneOffset;
import java.util.function.ToIntFunction;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.spanwake.engine.internal.analysis.Analysis;
import org.spanwake.engine.internal.analysis.findings.Finding;
import org.spanwake.engine.internal.analysis.findings.Findings;
import org.spanwake.engine.internal.analysis.summary.Summary;
import org.spanwake.engine.internal.graph.MergedGraph;
import org.spanwake.engine.internal.model.kernel.Host;
import org.spanwake.engine.internal.model.spans.Spans;
import org.spanwake.engine.internal.model.stacks.Stacks;
import org.spanwake.engine.internal.output.Table;
import org.spanwake.engine.internal.output.tables.PathOutput;
import org.spanwake.engine.internal.output.tables.SpanOutput;
import org.spanwake.engine.internal.path.Blame;
import org.spanwake.engine.internal.path.BlameClassifier;
import org.spanwake.engine.internal.path.CpuOccupants;
import org.spanwake.engine.internal.path.PathAggregator;
import org.spanwake.engine.internal.text.Words;
import org.spanwake.engine.internal.totals.BlameTotals;
import org.spanwake.engine.internal.totals.PathTotals;

/** Defines the columns of a fleet's tables, and writes one recording's rows. See docs/reference/fleet.md. */
final class FleetTables {
    record Done(RecordingPath recording, Summary summary) {}

    record Failure(RecordingPath recording, String message) {}

    private record CauseRow(int request, Blame blame, long nanos) {}

    private record BlockerRow(int request, int blocker, long nanos) {}

    private static final Table<RecordingPath> RECORDING = new Table<RecordingPath>()
            .text("recording_id", RecordingPath::id)
            .text("path", RecordingPath::path)
            .text("fingerprint", RecordingPath::fingerprint);

    static final Table<Done> RECORDINGS = new Table<Done>()
            .include(RECORDING, Done::recording)
            .text(
                    "hosts",
                    done -> done.summary.analysis().tracedHosts().stream()
                            .map(Host::name)
                            .collect(Collectors.joining(" ")))
            .text("day", done -> day(done.summary.analysis().start()))
            .integer("start_ns", done -> done.summary.analysis().start())
            .integer("requests", done -> done.summary.all().requests())
            .integer("spans", done -> done.summary.spanCount())
            .text("warnings", done -> String.join("\n", done.summary.analysis().warnings()));

    static final Table<Failure> ERRORS =
            new Table<Failure>().include(RECORDING, Failure::recording).text("message", Failure::message);

    private final Done done;
    private final String id;
    private final Analysis analysis;
    private final MergedGraph graph;
    private final Spans spans;
    private final TableFolder folder;

    FleetTables(Done done, TableFolder folder) {
        this.done = done;
        this.folder = folder;
        id = done.recording.id();
        analysis = done.summary.analysis();
        graph = analysis.graph();
        spans = analysis.spans();
    }

    void write() throws IOException {
        writeSpans();
        writeCauses();
        writeBlockers();
        writeFindings();
        folder.write(TableFolder.RECORDINGS, id, RECORDINGS, Stream.of(done));
    }

    private static String day(long time) {
        return LocalDate.ofInstant(Instant.ofEpochSecond(0, time), ZoneOffset.UTC)
                .toString();
    }

    private <R> Table<R> newTable() {
        return new Table<R>().text("recording_id", row -> id);
    }

    private boolean isRequest(int span) {
        return analysis.tree().parent(span) == Spans.NONE && spans.isWhole(span);
    }

    private IntStream requests() {
        return analysis.tree().inOrder().filter(this::isRequest);
    }

    /** The columns that every row about a request has, so that most queries need no join. */
    private <R> Table<R> newRequestTable(ToIntFunction<R> request) {
        Table<Integer> columns = new Table<Integer>()
                .text("host", span -> graph.hosts().get(spans.host(span)).name())
                .text("day", span -> day(spans.start(span)))
                .text("service", spans::service)
                .text("operation", spans::operation)
                .text("trace_id", spans::traceId)
                .text("span_id", spans::spanId);
        return this.<R>newTable().include(columns, request::applyAsInt);
    }

    private void writeSpans() throws IOException {
        Table<SpanOutput.SpanRow> table = this.<SpanOutput.SpanRow>newTable()
                .text("day", row -> day(spans.start(row.span())))
                .column("is_request", Table.Type.BOOLEAN, row -> isRequest(row.span()))
                .include(SpanOutput.table(graph), row -> row);
        folder.write(
                TableFolder.SPANS,
                id,
                table,
                SpanOutput.rows(analysis, analysis.tree().inOrder()));
    }

    private void writeCauses() throws IOException {

        Table<CauseRow> table = newRequestTable(CauseRow::request)
                .text("cause", row -> Words.id(row.blame.cause()))
                .text("culprit", row -> row.blame.culprit())
                .text("finding", row -> row.blame.delay().finding())
                .text("holder", row -> row.blame.holder())
                .include(PathOutput.UNDERLYING, row -> row.blame.underlying())
                .integer("time_ns", CauseRow::nanos);
        BlameClassifier blames = new BlameClassifier(graph, CpuOccupants.byProcess(), Stacks.NONE);
        PathAggregator<BlameTotals> paths = new PathAggregator<>(graph, () -> new BlameTotals(blames));
        folder.write(TableFolder.CAUSES, id, table, requests().boxed().flatMap(request -> {
            BlameTotals totals = paths.sum(request);
            return IntStream.range(0, totals.size())
                    .mapToObj(i -> new CauseRow(request, blames.get(totals.blame(i)), totals.nanos(i)));
        }));
    }

    private void writeBlockers() throws IOException {
        Table<BlockerRow> table = newRequestTable(BlockerRow::request)
                .text("blocker_service", row -> spans.service(row.blocker))
                .text("blocker_operation", row -> spans.operation(row.blocker))
                .text("blocker_trace_id", row -> spans.traceId(row.blocker))
                .text("blocker_span_id", row -> spans.spanId(row.blocker))
                .integer("time_ns", BlockerRow::nanos);
        PathAggregator<PathTotals> paths = PathTotals.aggregator(graph);
        folder.write(TableFolder.BLOCKERS, id, table, requests().boxed().flatMap(request -> {
            IntLongHashMap blockers = paths.sum(request).byBlocker();
            return IntStream.of(blockers.keys().toArray())
                    .sorted()
                    .mapToObj(blocker -> new BlockerRow(request, blocker, blockers.get(blocker)));
        }));
    }

    private void writeFindings() throws IOException {
        Table<Finding> table = this.<Finding>newTable()
                .text("id", Finding::id)
                .text("severity", finding -> Words.id(finding.severity()))
                .text("summary", Finding::summary)
                .text("explanation", Finding::explanation)
                .text("advice", Finding::advice)
                .integer("time_lost_ns", Finding::timeLost)
                .text(
                        "example_trace_ids",
                        finding ->
                                finding.examples().stream().map(spans::traceId).collect(Collectors.joining(" ")));
        folder.write(TableFolder.FINDINGS, id, table, Findings.of(done.summary).stream());
    }
}
