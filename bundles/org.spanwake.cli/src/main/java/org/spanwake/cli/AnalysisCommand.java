package org.spanwake.cli;

import java.io.IOException;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.function.IntPredicate;
import org.spanwake.engine.internal.analysis.Analysis;
import org.spanwake.engine.internal.analysis.Analyzer;
import org.spanwake.engine.internal.analysis.GivenClocks;
import org.spanwake.engine.internal.export.OutputFile;
import org.spanwake.engine.internal.recording.Progress;
import org.spanwake.engine.internal.recording.Recording;
import org.spanwake.engine.internal.recording.RecordingException;
import org.spanwake.engine.internal.sync.TraceId;
import picocli.CommandLine;

/** A subcommand that analyses a recording, and writes something of all its traces or of some. */
abstract class AnalysisCommand extends RecordingCommand {
    @CommandLine.Option(
            names = "--trace",
            paramLabel = "ID",
            split = ",",
            converter = TraceIdConverter.class,
            description = "Only this trace: up to 32 hex digits. May be given several times.")
    List<TraceId> traces = new ArrayList<>();

    /** The result for the spans that are wanted. */
    abstract OutputFile.Content result(Analysis analysis, IntPredicate wanted, Progress progress);

    @Override
    int run(Recording recording, Progress progress) throws IOException {
        Analysis analysis = Analyzer.analyze(recording, GivenClocks.NONE, progress);
        Set<TraceId> chosen = new HashSet<>(traces);
        IntPredicate wanted =
                span -> chosen.isEmpty() || chosen.contains(analysis.spans().trace(span));
        Set<TraceId> absent = new LinkedHashSet<>(traces);
        analysis.tree()
                .requests()
                .forEach(request -> absent.remove(analysis.spans().trace(request)));
        if (!absent.isEmpty()) {
            throw new RecordingException(recording.label() + ": no span has the trace id "
                    + absent.iterator().next() + ". 'spanwake spans' lists the ids.");
        }
        emit(progress, analysis.warnings(), result(analysis, wanted, progress));
        return 0;
    }

    /** Makes a malformed id a usage error. */
    static final class TraceIdConverter implements CommandLine.ITypeConverter<TraceId> {
        @Override
        public TraceId convert(String text) {
            try {
                return TraceId.parse(text);
            } catch (IllegalArgumentException e) {
                throw new CommandLine.TypeConversionException(e.getMessage());
            }
        }
    }
}
