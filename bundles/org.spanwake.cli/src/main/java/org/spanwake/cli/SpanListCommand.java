package org.spanwake.cli;

import org.spanwake.engine.internal.analysis.GivenClocks;

import org.spanwake.engine.internal.analysis.Analysis;
import org.spanwake.engine.internal.analysis.Analyzer;
import picocli.CommandLine;
import java.io.IOException;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import org.spanwake.engine.internal.recording.Progress;
import org.spanwake.engine.internal.recording.Recording;
import org.spanwake.engine.internal.recording.RecordingException;
import org.spanwake.engine.internal.sync.TraceId;
import java.io.Writer;

/** A subcommand that writes something for every span, or for those of one trace. */
abstract class SpanListCommand extends RecordingCommand {
    @CommandLine.Option(
            names = "--trace",
            paramLabel = "ID",
            converter = TraceIdConverter.class,
            description = "Only the spans of this trace: up to 32 hex digits.")
    @Nullable TraceId trace;

    abstract void write(Analysis analysis, int[] spans, Writer out) throws IOException;

    @Override
    int run(Recording recording, Progress progress) throws IOException {
        Analysis analysis = Analyzer.analyze(recording, GivenClocks.NONE, progress);
        TraceId wanted = trace;
        int[] spans = analysis.tree().inOrder()
                .filter(span -> wanted == null || analysis.spans().isInTrace(span, wanted.high(), wanted.low()))
                .toArray();
        if (wanted != null && spans.length == 0) {
            throw new RecordingException(String.format(
                    "%s: no span has the trace id %016x%016x. 'spanwake spans' lists the ids.", recording.label(), wanted.high(), wanted.low()));
        }
        emit(progress, analysis.warnings(), out -> write(analysis, spans, out));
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
