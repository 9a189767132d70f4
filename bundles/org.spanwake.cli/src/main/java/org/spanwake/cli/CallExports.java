package org.spanwake.cli;

import static java.util.Objects.requireNonNullElse;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.Path;
import java.util.List;
import java.util.function.IntPredicate;
import org.jspecify.annotations.Nullable;
import org.spanwake.engine.internal.analysis.Analysis;
import org.spanwake.engine.internal.analysis.syscalls.SpanSyscalls;
import org.spanwake.engine.internal.analysis.syscalls.SyscallReader;
import org.spanwake.engine.internal.io.HttpEndpoint;
import org.spanwake.engine.internal.io.Progress;
import org.spanwake.engine.internal.output.delivery.BulkExport;
import org.spanwake.engine.internal.output.delivery.Delivery;
import org.spanwake.engine.internal.output.traces.ChildSpans;
import org.spanwake.engine.internal.output.traces.SyscallSpans;
import org.spanwake.engine.internal.output.traces.WaitSpans;
import org.spanwake.engine.internal.pipeline.Pipeline;
import org.spanwake.engine.internal.text.Words;
import picocli.CommandLine;
import picocli.CommandLine.ParameterException;

/** The options of {@code export} that are about system calls, and the code that exports those calls. */
@SuppressWarnings("NullAway.Init") // picocli sets the fields
final class CallExports {
    static final String BULK = "bulk";

    private static final int DEFAULT_MOST = 100;

    @CommandLine.Spec(CommandLine.Spec.Target.MIXEE)
    CommandLine.Model.CommandSpec spec;

    @CommandLine.Option(
            names = "--syscalls",
            description = "For otlp, jaeger and zipkin: add each span's system calls as spans below it.")
    boolean syscalls;

    @CommandLine.Option(
            names = "--max-syscalls",
            paramLabel = "N",
            description = "Of a span with more calls, add only the longest. The default is 100.")
    @Nullable
    Integer most;

    @CommandLine.Option(
            names = "--index",
            paramLabel = "NAME",
            converter = IndexName.class,
            description =
                    "For bulk, which writes system calls: the index. The default is " + BulkExport.DEFAULT_INDEX + ".")
    @Nullable
    String index;

    @CommandLine.Option(
            names = "--mapping",
            paramLabel = "FILE",
            description =
                    "For bulk: write the index's mapping here. With --output FILE, the default is FILE.mapping.json.")
    @Nullable
    Path mapping;

    /** Rejects options that the chosen format would ignore. */
    void check(String format) {
        String problem = "";
        if (syscalls && !List.of("otlp", "jaeger", "zipkin", BULK).contains(format)) {
            problem = "--syscalls adds spans, which " + format + " does not hold. Choose otlp, jaeger or zipkin.";
        } else if (most != null && (most < 0 || !syscalls || format.equals(BULK))) {
            problem = "--max-syscalls needs --syscalls, a format of spans, and a number from 0.";
        } else if ((index != null || mapping != null) && !format.equals(BULK)) {
            problem = "--index and --mapping need --format bulk.";
        }
        if (!problem.isEmpty()) {
            throw new ParameterException(spec.commandLine(), problem);
        }
    }

    /**
     * Lists the sources of spans to add to the export: the waits, and with {@code --syscalls} the system calls.
     * Warnings from reading the system calls are added to {@code warnings}.
     */
    List<ChildSpans> additions(
            Pipeline pipeline, Analysis analysis, IntPredicate wanted, List<String> warnings, Progress progress)
            throws IOException {
        if (!syscalls) {
            return List.of(new WaitSpans(analysis));
        }
        SyscallReader reader = pipeline.syscalls(analysis);

        SpanSyscalls spanSyscalls = SpanSyscalls.withTracepoints(reader, wanted, progress);
        warnings.addAll(reader.warnings());
        return List.of(
                new WaitSpans(analysis),
                new SyscallSpans(analysis, spanSyscalls, requireNonNullElse(most, DEFAULT_MOST)));
    }

    /** Runs {@code --format bulk}: writes or sends the system calls as documents, and returns the exit code. */
    int bulk(ExportCommand command, Pipeline pipeline, @Nullable HttpEndpoint endpoint, Progress progress)
            throws IOException {
        Main main = command.main;
        Path mappingFile = mappingFile(command.output);
        Analysis analysis =
                command.traces.analyze(pipeline.withOutput(Output.fileOrNull(mappingFile)), true, progress, main);
        SyscallReader reader = pipeline.syscalls(analysis);
        BulkExport export = new BulkExport(
                reader, command.traces.wanted(analysis, pipeline), requireNonNullElse(index, BulkExport.DEFAULT_INDEX));
        Delivery delivery = null;
        if (endpoint != null) {
            delivery = export.send(endpoint, progress);
        } else {
            progress.report("", 1);
            Output.write(
                    main, command.output, out -> export.write(out, command.output == null ? Progress.NONE : progress));
        }
        progress.report("", 1);
        if (mappingFile != null) {
            Output.write(main, Output.fileOrNull(mappingFile), BulkExport::writeMapping);
            if (Output.fileOrNull(mappingFile) != null) {
                main.err.println(Words.printable("The index's mapping is in " + mappingFile + "."));
            }
        }
        Output.warn(main, reader.allWarnings());
        if (delivery != null) {
            main.err.println(Words.printable(delivery.describe()));
        }
        return delivery == null || delivery.isComplete() ? 0 : Main.FAILED;
    }

    private @Nullable Path mappingFile(@Nullable Path output) {
        if (output != null
                && mapping != null
                && mapping.toAbsolutePath()
                        .normalize()
                        .equals(output.toAbsolutePath().normalize())) {
            throw new ParameterException(spec.commandLine(), "--mapping and --output must be two files.");
        }
        boolean isFile =
                output != null && (Files.isRegularFile(output, LinkOption.NOFOLLOW_LINKS) || !Files.exists(output));
        return mapping == null && isFile ? Path.of(output + ".mapping.json") : mapping;
    }

    /** Validates {@code --index}, so that a name that Elasticsearch would reject is a usage error. */
    static final class IndexName implements CommandLine.ITypeConverter<String> {
        @Override
        public String convert(String name) {
            return Output.parse(name, BulkExport::checkIndex);
        }
    }
}
