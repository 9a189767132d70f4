package org.spanwake.cli;

import java.io.IOException;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.function.IntPredicate;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.spanwake.engine.internal.analysis.Analysis;
import org.spanwake.engine.internal.io.HttpEndpoint;
import org.spanwake.engine.internal.io.Progress;
import org.spanwake.engine.internal.output.delivery.Delivery;
import org.spanwake.engine.internal.output.traces.ExportFormat;
import org.spanwake.engine.internal.output.traces.ExportJob;
import org.spanwake.engine.internal.pipeline.Pipeline;
import org.spanwake.engine.internal.text.Words;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.ParameterException;

/** {@code spanwake export}: writes the analysis in another tool's format, or sends it to a server. */
@Command(
        name = "export",
        description = "The traces with their waits, for Jaeger, Tempo or Zipkin; or their paths, for Perfetto, a flame"
                + " graph or Graphviz; or the system calls, for Elasticsearch.",
        footer = {
            "%nExamples:",
            "  spanwake export DIR --format jaeger --output traces.json",
            "  spanwake export DIR --to http://localhost:4318",
            "  spanwake export DIR --format dot --trace 55cb429799d4a01b | dot -Tsvg > graph.svg"
        })
final class ExportCommand extends InputCommand {
    static final String HEADER_VARIABLE = "SPANWAKE_TO_HEADER";

    @CommandLine.Option(
            names = {"-f", "--format"},
            paramLabel = "FORMAT",
            converter = Formats.class,
            completionCandidates = Formats.class,
            description = "One of ${COMPLETION-CANDIDATES}. The default is otlp.")
    String format = "otlp";

    @CommandLine.Option(
            names = "--to",
            paramLabel = "URL",
            description = "Send it in batches to this server: for otlp, an"
                    + " OTLP/HTTP receiver; for zipkin, a Zipkin server; for bulk, Elasticsearch or OpenSearch."
                    + " Exits with 1 unless all is accepted.")
    @Nullable
    String to;

    @CommandLine.Option(
            names = "--to-header",
            paramLabel = "HEADER",
            description = "'Name: value' to send to it. May be given several times. The lines of the variable "
                    + HEADER_VARIABLE + " are sent too, and stay out of the list of processes.")
    List<String> toHeaders = new ArrayList<>();

    @CommandLine.Option(
            names = "--added-only",
            description = "Only the spans of the service 'kernel', for a server that already has the traces.")
    boolean addedOnly;

    @Mixin
    TraceOptions.Until traces = new TraceOptions.Until();

    @Mixin
    CallExports calls = new CallExports();

    @Override
    int run(Pipeline pipeline, Progress progress) throws IOException {
        calls.check(format);
        boolean bulk = format.equals(CallExports.BULK);
        if (to != null && !bulk && !Formats.named(format).canSend()) {
            throw new ParameterException(
                    traces.spec.commandLine(), "--to cannot send " + format + ": write it to a file.");
        } else if (to != null && output != null) {
            throw new ParameterException(traces.spec.commandLine(), "Give --to or --output, not both.");
        }
        HttpEndpoint endpoint =
                to == null ? null : traces.servers.endpoint("--to", to, toHeaders, HEADER_VARIABLE, main);
        if (bulk) {
            return calls.bulk(this, pipeline, endpoint, progress);
        }
        ExportFormat exportFormat = Formats.named(format);
        Analysis analysis = traces.analyze(pipeline, progress, main);
        IntPredicate wanted = traces.wanted(analysis, pipeline);
        List<String> warnings = new ArrayList<>(analysis.warnings());
        ExportJob job = new ExportJob(
                analysis,
                wanted,
                calls.additions(pipeline, analysis, wanted, warnings, progress),
                addedOnly,
                endpoint == null && output == null ? Progress.NONE : progress);
        if (endpoint != null) {
            Delivery delivery = exportFormat.send(job, endpoint);
            progress.report("", 1);
            Output.warn(main, warnings);
            main.err.println(Words.printable(delivery.describe()));
            return delivery.isComplete() ? 0 : Main.FAILED;
        }
        emit(progress, warnings, out -> {
            exportFormat.write(job, out);
            progress.report("", 1);
        });
        return 0;
    }

    /** Parses {@code --format} and lists its values. The formats are loaded only when this subcommand is used. */
    static final class Formats implements CommandLine.ITypeConverter<String>, Iterable<String> {
        static ExportFormat named(String name) {
            return ExportFormat.ALL.stream()
                    .filter(format -> format.id().equalsIgnoreCase(name))
                    .findFirst()
                    .orElseThrow(() -> new CommandLine.TypeConversionException(
                            "'" + name + "' is none of " + String.join(", ", new Formats())));
        }

        @Override
        public String convert(String name) {
            return name.equalsIgnoreCase(CallExports.BULK)
                    ? CallExports.BULK
                    : named(name).id();
        }

        @Override
        public Iterator<String> iterator() {
            return Stream.concat(ExportFormat.ALL.stream().map(ExportFormat::id), Stream.of(CallExports.BULK))
                    .iterator();
        }
    }
}
