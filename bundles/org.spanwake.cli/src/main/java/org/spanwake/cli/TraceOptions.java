package org.spanwake.cli;

import java.io.IOException;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.Collection;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.function.IntPredicate;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;
import org.spanwake.engine.internal.analysis.Analysis;
import org.spanwake.engine.internal.analysis.summary.RequestFilter;
import org.spanwake.engine.internal.io.InputException;
import org.spanwake.engine.internal.io.Progress;
import org.spanwake.engine.internal.model.spans.Spans;
import org.spanwake.engine.internal.model.spans.TraceId;
import org.spanwake.engine.internal.pipeline.Pipeline;
import org.spanwake.engine.internal.text.Words;
import picocli.CommandLine;
import picocli.CommandLine.ParameterException;

/**
 * The options that select which requests a subcommand covers, and that name a Jaeger server to fetch their span details
 * from.
 */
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
            names = "--inner",
            description = "Let --service and --operation match any span, and take that span as a request. This is the"
                    + " default if they match no root span.")
    boolean inner;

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
            description = "'Name: value' to send to it. May be given several times. The lines of the variable "
                    + HEADER_VARIABLE + " are sent too, and stay out of the list of processes.")
    List<String> jaegerHeaders = new ArrayList<>();

    @CommandLine.Option(
            names = "--app-package",
            paramLabel = "NAME",
            split = ",",
            description = "A package of your application, whose frames are then the ones that are quoted. May be given"
                    + " several times. The default is all but the runtime and known libraries.")
    List<String> packages = new ArrayList<>();

    @CommandLine.Mixin
    ServerOptions servers = new ServerOptions();

    abstract @Nullable TimeOption end();

    /** Runs the analysis, and prints how any span files were joined to the recording. */
    Analysis analyze(Pipeline pipeline, Progress progress, Main main) throws IOException {
        return analyze(pipeline, false, progress, main);
    }

    /**
     * Runs the analysis, and prints how any span files were joined to the recording. With {@code forSyscalls}, the
     * recording must have system calls but needs no spans.
     */
    Analysis analyze(Pipeline pipeline, boolean forSyscalls, Progress progress, Main main) throws IOException {
        if (jaeger != null) {
            pipeline.withJaeger(servers.endpoint("--jaeger", jaeger, jaegerHeaders, HEADER_VARIABLE, main));
        }
        if (packages.stream().anyMatch(String::isBlank)) {
            throw new ParameterException(spec.commandLine(), "--app-package: give a name, such as com.example.shop.");
        }
        pipeline.withPackages(packages);
        Analysis analysis = forSyscalls ? pipeline.analysisForSyscalls() : pipeline.analysis();
        if (!packages.isEmpty() && !analysis.stacks().hasApplication()) {
            Output.warn(
                    main,
                    List.of("--app-package: no stack of the recording has a frame in " + String.join(" or ", packages)
                            + "."));
        }
        if (!analysis.join().sources().isEmpty()) {
            progress.report("", 1);
            main.err.println(Words.printable(analysis.join().describe()));
        }
        return analysis;
    }

    RequestFilter filter(Analysis analysis) {
        TimeOption to = end();
        long recordingStart = from == null && to == null ? 0 : analysis.start();
        return new RequestFilter(
                Set.copyOf(traces),
                services,
                operations,
                from == null ? Long.MIN_VALUE : from.toUnixNanos(recordingStart),
                to == null ? Long.MAX_VALUE : to.toUnixNanos(recordingStart),
                inner);
    }

    /**
     * Finds the spans of the selected requests. Fails if the filters leave no request or, when only {@code --trace} is
     * given, if one of the named traces is missing.
     */
    BitSet chosen(Analysis analysis, Pipeline pipeline) throws InputException {
        RequestFilter filter = filter(analysis);
        BitSet chosen = filter.on(analysis);
        if (filter.hasNames() && !inner) {
            BitSet atAnyDepth = filter.onAnySpan().on(analysis);
            BitSet roots = chosen;
            long others = analysis.tree()
                    .tops(atAnyDepth::get)
                    .filter(span -> !roots.get(span))
                    .count();
            if (others > 0) {
                main().err
                        .println(
                                roots.isEmpty()
                                        ? "No request begins like that, so "
                                                + Words.count(others, "matching inner span")
                                                + " will count as requests."
                                        : "The filters also match " + Words.count(others, "span")
                                                + " inside other requests. --inner adds those.");
            }
            chosen = roots.isEmpty() ? atAnyDepth : roots;
        }
        if (!filter.narrows()) {
            requireAll(traces, chosen.stream(), analysis.spans(), pipeline);
        } else if (chosen.isEmpty()) {
            throw new InputException(pipeline.label()
                    + ": no request passes all of the filters. 'spanwake spans' lists the services,"
                    + " operations and times.");
        }
        return chosen;
    }

    private Main main() {
        return ((CachedCommand) spec.userObject()).main;
    }

    /** Like {@link #chosen}, as a predicate. With no filter, it also accepts {@link Spans#NONE}. */
    IntPredicate wanted(Analysis analysis, Pipeline pipeline) throws InputException {
        if (filter(analysis).isAll()) {
            return span -> true;
        }
        BitSet chosen = chosen(analysis, pipeline);
        return span -> span != Spans.NONE && chosen.get(span);
    }

    /** Fails unless each of the traces has a span among {@code candidates}. */
    static void requireAll(Collection<TraceId> traces, IntStream candidates, Spans spans, Pipeline pipeline)
            throws InputException {
        Set<TraceId> absent = new LinkedHashSet<>(traces);
        candidates.takeWhile(span -> !absent.isEmpty()).forEach(span -> absent.remove(spans.trace(span)));
        if (!absent.isEmpty()) {
            throw new InputException(pipeline.label() + ": no span has the trace id "
                    + absent.iterator().next() + ". 'spanwake spans' lists the ids.");
        }
    }

    /** The usual variant, in which the end time is {@code --to} or {@code --until}. */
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

    /** The variant for a subcommand whose {@code --to} names a server: the end time is only {@code --until}. */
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
