package org.spanwake.cli;

import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.Collection;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import java.util.function.IntPredicate;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;
import org.spanwake.engine.internal.analysis.Analysis;
import org.spanwake.engine.internal.analysis.summary.RequestFilter;
import org.spanwake.engine.internal.io.HttpEndpoint;
import org.spanwake.engine.internal.io.InputException;
import org.spanwake.engine.internal.io.Progress;
import org.spanwake.engine.internal.model.spans.Spans;
import org.spanwake.engine.internal.model.spans.TraceId;
import org.spanwake.engine.internal.pipeline.Pipeline;
import org.spanwake.engine.internal.text.Words;
import picocli.CommandLine;
import picocli.CommandLine.ParameterException;

/** Which requests a subcommand is about, and the server that knows more of them. */
@SuppressWarnings("NullAway.Init") // picocli sets the fields
abstract class TraceOptions {
    private static final String END_HELP = "Only requests that start before this.";
    private static final String HEADER_VARIABLE = "SPANWAKE_JAEGER_HEADER";

    @CommandLine.Spec(CommandLine.Spec.Target.MIXEE)
    CommandLine.Model.CommandSpec spec;

    @CommandLine.Option(
            names = "--trace",
            paramLabel = "ID",
            split = ",",
            converter = TraceIdConverter.class,
            description = "Only this trace: up to 32 hex digits. May be given several times.")
    List<TraceId> traces = new ArrayList<>();

    @CommandLine.Option(
            names = "--service",
            paramLabel = "NAME",
            description = "Only requests that begin in this service. May be given several times.")
    Set<String> services = new LinkedHashSet<>();

    @CommandLine.Option(
            names = "--operation",
            paramLabel = "NAME",
            description = "Only requests for this operation. May be given several times.")
    Set<String> operations = new LinkedHashSet<>();

    @CommandLine.Option(
            names = "--from",
            paramLabel = "TIME",
            converter = TimeOption.Converter.class,
            description = "Only requests that start at or after this: " + TimeOption.HELP)
    @Nullable
    TimeOption from;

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

    abstract @Nullable TimeOption end();

    /** A malformed address or header is a usage error. */
    HttpEndpoint server(String option, String url, @Nullable String header, String variable) {
        try {
            if (timeout != null && !(timeout >= 0.001 && timeout <= TimeUnit.DAYS.toSeconds(1))) {
                throw new IllegalArgumentException("--timeout must be a number of seconds, from 0.001 to a day");
            }
            return new HttpEndpoint(
                    url,
                    header != null ? header : System.getenv().getOrDefault(variable, ""),
                    timeout == null ? HttpEndpoint.DEFAULT_TIMEOUT : Duration.ofMillis(Math.round(timeout * 1000)));
        } catch (IllegalArgumentException e) {
            throw new ParameterException(spec.commandLine(), option + ": " + e.getMessage() + ".");
        }
    }

    /** Also says how span files were joined. */
    Analysis analyze(Pipeline input, Progress progress, Main main) throws IOException {
        return analyze(input, false, progress, main);
    }

    /** The same for a recording that must have system calls, if that is asked for, and then needs no spans. */
    Analysis analyze(Pipeline input, boolean forSyscalls, Progress progress, Main main) throws IOException {
        if (jaeger != null) {
            input.withJaeger(server("--jaeger", jaeger, jaegerHeader, HEADER_VARIABLE));
        }
        Analysis analysis = forSyscalls ? input.analysisForSyscalls() : input.analysis();
        if (!analysis.join().sources().isEmpty()) {
            progress.report("", 1);
            main.err.println(Words.printable(analysis.join().describe()));
        }
        return analysis;
    }

    RequestFilter filter(Analysis analysis) {
        TimeOption to = end();
        long origin = from == null && to == null ? 0 : analysis.start();
        return new RequestFilter(
                Set.copyOf(traces),
                services,
                operations,
                from == null ? Long.MIN_VALUE : from.since(origin),
                to == null ? Long.MAX_VALUE : to.since(origin));
    }

    /** The spans of the chosen requests. There must be some, and each trace that is named must be there. */
    BitSet chosen(Analysis analysis, Pipeline input) throws InputException {
        RequestFilter filter = filter(analysis);
        BitSet chosen = filter.on(analysis);
        if (!filter.narrows()) {
            requireAll(traces, chosen.stream(), analysis.spans(), input);
        } else if (chosen.isEmpty()) {
            throw new InputException(input.label()
                    + ": no request passes all of the filters. 'spanwake summary' lists the services and operations,"
                    + " and 'spanwake spans' the times.");
        }
        return chosen;
    }

    /** The same. With no filter, it also accepts {@link Spans#NONE}. */
    IntPredicate wanted(Analysis analysis, Pipeline input) throws InputException {
        if (filter(analysis).isAll()) {
            return span -> true;
        }
        BitSet chosen = chosen(analysis, input);
        return span -> span != Spans.NONE && chosen.get(span);
    }

    /** Refuses a trace that none of some spans is in. */
    static void requireAll(Collection<TraceId> traces, IntStream some, Spans spans, Pipeline input)
            throws InputException {
        Set<TraceId> absent = new LinkedHashSet<>(traces);
        some.takeWhile(span -> !absent.isEmpty()).forEach(span -> absent.remove(spans.trace(span)));
        if (!absent.isEmpty()) {
            throw new InputException(input.label() + ": no span has the trace id "
                    + absent.iterator().next() + ". 'spanwake spans' lists the ids.");
        }
    }

    /** The usual options. */
    static final class To extends TraceOptions {
        @CommandLine.Option(
                names = {"--to", "--until"},
                paramLabel = "TIME",
                converter = TimeOption.Converter.class,
                description = END_HELP)
        @Nullable
        TimeOption end;

        @Override
        @Nullable
        TimeOption end() {
            return end;
        }
    }

    /** For a subcommand whose {@code --to} is a server. */
    static final class Until extends TraceOptions {
        @CommandLine.Option(
                names = "--until",
                paramLabel = "TIME",
                converter = TimeOption.Converter.class,
                description = END_HELP)
        @Nullable
        TimeOption end;

        @Override
        @Nullable
        TimeOption end() {
            return end;
        }
    }
}
