package org.spanwake.cli;

import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.spanwake.engine.internal.analysis.compare.ComparedRun;
import org.spanwake.engine.internal.analysis.compare.Comparison;
import org.spanwake.engine.internal.analysis.compare.Gate;
import org.spanwake.engine.internal.analysis.compare.SavedSummary;
import org.spanwake.engine.internal.io.Progress;
import org.spanwake.engine.internal.output.Format;
import org.spanwake.engine.internal.output.OutputFile;
import org.spanwake.engine.internal.output.tables.ComparisonOutput;
import org.spanwake.engine.internal.pipeline.Pipeline;
import org.spanwake.engine.internal.text.Words;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.Parameters;

/** {@code spanwake compare}: compares the latency of two recordings, and can fail if it has regressed. */
@Command(
        name = "compare",
        description = "Which causes of latency grew or shrank between two recordings, beyond noise.",
        footer = {
            "%nExamples:",
            "  spanwake compare before/ after/",
            "  spanwake compare baseline.json after/ --fail-on any --max checkout:p95=200ms"
        })
@SuppressWarnings("NullAway.Init") // picocli sets the fields
final class CompareCommand extends CachedCommand {

    @Parameters(
            index = "0",
            paramLabel = "BEFORE",
            description = "A recording, a span file, or what 'spanwake summary --format json' saved.")
    Path before;

    @Parameters(index = "1", paramLabel = "AFTER", description = "Another.")
    Path after;

    @CommandLine.Option(
            names = {"-f", "--format"},
            paramLabel = "FORMAT",
            description = "text (the default), csv or json.")
    Format format = Format.TEXT;

    @CommandLine.Option(
            names = "--fail-on",
            paramLabel = "CAUSE",
            split = ",",
            converter = GrowthConverter.class,
            description =
                    "Exit with 1 if this grew significantly: any, latency, or a cause such as throttled or wait_lock.")
    List<Gate> growths = new ArrayList<>();

    @CommandLine.Option(
            names = "--max",
            paramLabel = "[OPERATION:]FIGURE=LIMIT",
            converter = ThresholdConverter.class,
            description = "Exit with 1 if AFTER's mean, p50, p95, p99 or max is above a time such as 200ms, or above"
                    + " BEFORE's by more than +20%% or +5ms. May be given several times.")
    List<Gate> thresholds = new ArrayList<>();

    @CommandLine.Option(
            names = "--min-change",
            paramLabel = "PERCENT",
            converter = PercentConverter.class,
            description = "The least change that is significant, as a share of the mean latency. The default is "
                    + Comparison.DEFAULT_LEAST_PERCENT + ".")
    double leastPercent = Comparison.DEFAULT_LEAST_PERCENT;

    @Override
    public Integer call() throws IOException {
        if (output != null) {
            OutputFile.check(output, List.of(before, after));
        }
        Comparison comparison;
        try (ProgressLine progress = Output.progress(main)) {
            comparison = Comparison.of(read(before, progress), read(after, progress), leastPercent);
        }
        List<String> failures = Stream.concat(growths.stream(), thresholds.stream())
                .flatMap(gate -> gate.breaches(comparison))
                .distinct()
                .toList();
        Output.write(main, output, out -> ComparisonOutput.write(comparison, failures, format, out));
        Output.warn(main, comparison.warnings());
        failures.forEach(failure -> main.err.println("failed: " + Words.printable(failure)));
        return failures.isEmpty() ? 0 : Main.FAILED;
    }

    /** Loads one of the two runs, from a saved summary or else by analysing a recording. */
    private ComparedRun read(Path path, Progress progress) throws IOException {
        Optional<ComparedRun> saved = SavedSummary.read(path);
        if (saved.isPresent()) {
            return saved.get();
        }
        try (Pipeline pipeline = input(List.of(path), progress)) {
            ComparedRun run = ComparedRun.of(path.toString(), pipeline.summary(pipeline.analysis()));
            progress.report("", 1);
            Output.warn(main, pipeline.saveIndex().stream().toList());
            return run;
        }
    }

    static final class GrowthConverter implements CommandLine.ITypeConverter<Gate> {
        @Override
        public Gate convert(String text) {
            return Output.parse(text, Gate.Growth::parse);
        }
    }

    static final class ThresholdConverter implements CommandLine.ITypeConverter<Gate> {
        @Override
        public Gate convert(String text) {
            return Output.parse(text, Gate.Threshold::parse);
        }
    }

    static final class PercentConverter implements CommandLine.ITypeConverter<Double> {
        @Override
        public Double convert(String text) {
            if (!text.matches("\\d{1,2}(\\.\\d+)?%?")) {
                throw new CommandLine.TypeConversionException("'" + text + "' is no percentage from 0 to below 100");
            }
            return Double.valueOf(text.replace("%", ""));
        }
    }
}
