package org.spanwake.cli;

import java.io.IOException;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Locale;
import java.util.LongSummaryStatistics;
import java.util.Set;
import java.util.function.IntPredicate;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.spanwake.engine.internal.analysis.Analysis;
import org.spanwake.engine.internal.analysis.findings.Finding;
import org.spanwake.engine.internal.analysis.findings.IoFindings;
import org.spanwake.engine.internal.analysis.summary.Summarizer;
import org.spanwake.engine.internal.analysis.syscalls.Dimension;
import org.spanwake.engine.internal.analysis.syscalls.SyscallReader;
import org.spanwake.engine.internal.analysis.syscalls.SyscallTotals;
import org.spanwake.engine.internal.io.Progress;
import org.spanwake.engine.internal.model.spans.Spans;
import org.spanwake.engine.internal.model.spans.TraceId;
import org.spanwake.engine.internal.model.syscalls.Syscall;
import org.spanwake.engine.internal.output.OutputFile;
import org.spanwake.engine.internal.output.tables.SyscallOutput;
import org.spanwake.engine.internal.pipeline.Pipeline;
import org.spanwake.engine.internal.text.Words;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.ParameterException;

/** {@code spanwake syscalls}: lists system calls, their totals, or wasteful patterns of I/O. */
@Command(
        name = "syscalls",
        description = "A row for each system call, with its file and its span;"
                + " or their totals; or wasteful patterns of I/O. Needs no spans.",
        sortOptions = false,
        footer = {
            "%nExamples:",
            "  spanwake syscalls DIR --trace 55cb429799d4a01b",
            "  spanwake syscalls DIR --by thread-group,file --category read,write,sync",
            "  spanwake syscalls DIR --findings"
        })
@SuppressWarnings("NullAway.Init") // picocli sets the fields
final class SyscallsCommand extends FormattedCommand {
    private static final int DEFAULT_BUCKETS = 40;

    @CommandLine.Spec
    CommandLine.Model.CommandSpec spec;

    @CommandLine.Option(
            names = "--by",
            paramLabel = "WHAT",
            split = ",",
            converter = DimensionConverter.class,
            description = "Totals by one or more of call, category, file,"
                    + " thread-group, thread, process, operation, errno and time.")
    List<Dimension> dimensions = new ArrayList<>();

    @CommandLine.Option(
            names = "--bucket",
            paramLabel = "TIME",
            converter = TimeOption.Length.class,
            description = "The length of a bucket of --by time, as in 100ms. By default there are at most 40.")
    @Nullable
    Long bucket;

    @CommandLine.Option(names = "--findings", description = "Wasteful patterns of I/O, and what they cost requests.")
    boolean findings;

    @CommandLine.Option(
            names = "--trace",
            paramLabel = "ID",
            split = ",",
            converter = TraceIdConverter.class,
            description = "Only calls that ran for this trace: up to 32 hex digits.")
    Set<TraceId> traces = new LinkedHashSet<>();

    @Mixin
    CallFilters filters;

    @Override
    public Integer call() throws IOException {
        if (findings && !(dimensions.isEmpty() && filters.isEmpty())) {
            throw new ParameterException(
                    spec.commandLine(), "--findings looks at all calls: it takes no --by, and no filter but --trace.");
        } else if (bucket != null && (bucket == 0 || !dimensions.contains(Dimension.TIME))) {
            throw new ParameterException(spec.commandLine(), "--bucket needs --by time, and a length above 0.");
        }
        return super.call();
    }

    @Override
    int run(Pipeline pipeline, Progress progress) throws IOException {
        Analysis analysis = pipeline.analysisForSyscalls();
        SyscallReader reader = pipeline.syscalls(analysis);
        Spans spans = analysis.spans();
        TraceOptions.requireAll(traces, analysis.tree().requests(), spans, pipeline);
        IntPredicate chosen = span -> traces.isEmpty() || (span != Spans.NONE && traces.contains(spans.trace(span)));

        OutputFile.Content result = result(reader, chosen, progress);
        emit(progress, List.of(), result);
        // The calls are read from the trace while their rows are written, so the warnings are known only now.
        progress.report("", 1);
        Output.warn(main, reader.allWarnings());
        return 0;
    }

    private OutputFile.Content result(SyscallReader reader, IntPredicate chosen, Progress progress) throws IOException {
        Analysis analysis = reader.analysis();
        if (findings) {
            List<Finding> found = IoFindings.read(
                            reader, Summarizer.summarize(analysis, chosen, progress), call -> {}, progress)
                    .all();
            return out -> SyscallOutput.findings(found, analysis, format, out);
        }
        LongSummaryStatistics extent = reader.extent();
        Predicate<Syscall> wanted =
                filters.predicate(analysis.spans(), extent.getMin()).and(call -> chosen.test(call.span));
        if (dimensions.isEmpty()) {
            return out -> SyscallOutput.records(reader, wanted, format, out, output == null ? Progress.NONE : progress);
        }
        long bucketNanos =
                bucket != null ? bucket : SyscallTotals.roundBucket(extent.getMax() - extent.getMin(), DEFAULT_BUCKETS);
        SyscallTotals totals = new SyscallTotals(analysis.spans(), dimensions, extent.getMin(), bucketNanos);
        reader.read(wanted, totals::accept, progress);
        return out -> SyscallOutput.totals(totals, analysis, format, out);
    }

    /** Parses a value of {@code --by}. The names are spelled with hyphens, like the names of options. */
    static final class DimensionConverter implements CommandLine.ITypeConverter<Dimension> {
        @Override
        public Dimension convert(String text) {
            List<String> names = Stream.of(Dimension.values())
                    .map(d -> Words.id(d).replace('_', '-'))
                    .toList();
            int index = names.indexOf(text.toLowerCase(Locale.ROOT).replace('_', '-'));
            if (index < 0) {
                throw new CommandLine.TypeConversionException("'" + text + "' is none of " + String.join(", ", names));
            }
            return Dimension.values()[index];
        }
    }
}
