package org.spanwake.engine.internal.output.tables;

import java.io.IOException;
import java.io.Writer;
import java.util.Map;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;
import org.spanwake.engine.internal.analysis.RecordingCheck;
import org.spanwake.engine.internal.io.Json;
import org.spanwake.engine.internal.output.Format;
import org.spanwake.engine.internal.output.Table;
import org.spanwake.engine.internal.output.TextPage;
import org.spanwake.engine.internal.text.Words;

/** Whether a recording is fit. As CSV it is a row for each problem. */
public final class CheckOutput {
    private static final Table<RecordingCheck.Problem> PROBLEM = new Table<RecordingCheck.Problem>()
            .text("host", RecordingCheck.Problem::host)
            .text("level", problem -> Words.id(problem.level()))
            .text("lack", RecordingCheck.Problem::lack)
            .text("cost", RecordingCheck.Problem::cost)
            .text(
                    "commands",
                    problem -> problem.commands().stream()
                            .map(command -> command.replaceFirst(" +#.*", ""))
                            .collect(Collectors.joining("; ")));

    private CheckOutput() {}

    public static void write(RecordingCheck fitness, Format format, Writer out) throws IOException {
        switch (format) {
            case TEXT -> writeText(fitness, new TextPage(out));
            case JSON ->
                Json.writeDocument(
                        Json.object(
                                "fit", fitness.isFit(),
                                "spans", fitness.spans(),
                                "hosts", fitness.hosts(),
                                "problems",
                                        fitness.problems().stream()
                                                .map(CheckOutput::problem)
                                                .toList(),
                                "counters", SummaryOutput.counters(fitness.counters())),
                        out);
            case CSV -> PROBLEM.write(fitness.problems().stream(), format, out);
        }
    }

    private static Object problem(RecordingCheck.Problem problem) {
        Map<String, @Nullable Object> object = PROBLEM.toMap(problem);
        object.put("commands", problem.commands());
        return object;
    }

    private static void writeText(RecordingCheck fitness, TextPage page) throws IOException {
        String verdict = !fitness.isFit() ? "Not fit" : fitness.problems().isEmpty() ? "Fit" : "Fit, with limits";
        page.line(verdict + ": " + Words.count(fitness.spans(), "span") + " on " + String.join(", ", fitness.hosts())
                + ".");
        for (RecordingCheck.Problem problem : fitness.problems()) {
            page.heading((problem.host().isEmpty() ? "" : problem.host() + ": ") + problem.lack() + " ["
                    + Words.id(problem.level()) + "]");
            page.paragraph("  Cost: ", problem.cost() + ".");
            page.line("  In the next recording:");
            for (String command : problem.commands()) {
                page.line("    " + command);
            }
        }
        if (!fitness.counters().raised().isEmpty()) {
            page.heading("Counters");
            for (String line : fitness.counters().lines()) {
                page.paragraph("  ", line);
            }
        }
    }
}
