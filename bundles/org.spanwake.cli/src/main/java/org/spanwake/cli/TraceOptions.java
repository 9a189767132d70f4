package org.spanwake.cli;

import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import java.util.function.IntPredicate;
import org.jspecify.annotations.Nullable;
import org.spanwake.engine.internal.analysis.Analysis;
import org.spanwake.engine.internal.analysis.Analyzer;
import org.spanwake.engine.internal.analysis.GivenClocks;
import org.spanwake.engine.internal.http.Server;
import org.spanwake.engine.internal.recording.Progress;
import org.spanwake.engine.internal.recording.Recording;
import org.spanwake.engine.internal.recording.RecordingException;
import org.spanwake.engine.internal.spanfile.JaegerServer;
import org.spanwake.engine.internal.sync.Spans;
import org.spanwake.engine.internal.sync.TraceId;
import org.spanwake.engine.internal.text.Words;
import picocli.CommandLine;
import picocli.CommandLine.ParameterException;

/** Which traces a subcommand is about, and the server that knows more of them. */
@SuppressWarnings("NullAway.Init") // picocli sets the fields
final class TraceOptions {
    private static final String HEADER_VARIABLE = "SPANWAKE_JAEGER_HEADER";

    @CommandLine.Spec(CommandLine.Spec.Target.MIXEE)
    CommandLine.Model.CommandSpec spec;

    @CommandLine.Option(
            names = "--trace",
            paramLabel = "ID",
            split = ",",
            converter = AnalysisCommand.TraceIdConverter.class,
            description = "Only this trace: up to 32 hex digits. May be given several times.")
    List<TraceId> traces = new ArrayList<>();

    @CommandLine.Option(
            names = "--jaeger",
            paramLabel = "URL",
            description = "Fetch the recording's traces from the Jaeger server"
                    + " whose UI is here, for their names, tags and logs.")
    @Nullable
    String jaeger;

    @CommandLine.Option(
            names = "--jaeger-header",
            paramLabel = "HEADER",
            description = "'Name: value' to send to it. The variable " + HEADER_VARIABLE
                    + " keeps it out of the list of processes.")
    @Nullable
    String jaegerHeader;

    @CommandLine.Option(
            names = "--timeout",
            paramLabel = "SECONDS",
            description = "How long each attempt may wait for a server. The default is 30.")
    @Nullable
    Double timeout;

    /** A malformed address or header is a usage error. */
    Server server(String option, String url, @Nullable String header, String variable) {
        try {
            if (timeout != null && !(timeout >= 0.001 && timeout <= TimeUnit.DAYS.toSeconds(1))) {
                throw new IllegalArgumentException("--timeout must be a number of seconds, from 0.001 to a day");
            }
            return new Server(
                    url,
                    header != null ? header : System.getenv().getOrDefault(variable, ""),
                    timeout == null ? Server.DEFAULT_TIMEOUT : Duration.ofMillis(Math.round(timeout * 1000)));
        } catch (IllegalArgumentException e) {
            throw new ParameterException(spec.commandLine(), option + ": " + e.getMessage() + ".");
        }
    }

    /** Also says how span files were joined. */
    Analysis analyze(Recording recording, Progress progress, Main main) throws IOException {
        JaegerServer server =
                jaeger == null ? null : new JaegerServer(server("--jaeger", jaeger, jaegerHeader, HEADER_VARIABLE));
        Analysis analysis = Analyzer.analyze(recording, GivenClocks.NONE, server, progress);
        if (!analysis.join().sources().isEmpty()) {
            progress.report("", 1);
            main.err.println(Words.printable(analysis.join().describe()));
        }
        return analysis;
    }

    /** The spans of the chosen traces, each of which must be there. */
    IntPredicate wanted(Analysis analysis, Recording recording) throws RecordingException {
        if (traces.isEmpty()) {
            return span -> true;
        }
        Set<TraceId> chosen = new HashSet<>(traces);
        Set<TraceId> absent = new LinkedHashSet<>(traces);
        analysis.tree()
                .requests()
                .forEach(request -> absent.remove(analysis.spans().trace(request)));
        if (!absent.isEmpty()) {
            throw new RecordingException(recording.label() + ": no span has the trace id "
                    + absent.iterator().next() + ". 'spanwake spans' lists the ids.");
        }
        return span -> span != Spans.NONE && chosen.contains(analysis.spans().trace(span));
    }
}
