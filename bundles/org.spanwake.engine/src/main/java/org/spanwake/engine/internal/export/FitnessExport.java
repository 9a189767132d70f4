package org.spanwake.engine.internal.export;

import java.io.IOException;
import java.io.Writer;
import java.util.List;
import java.util.stream.Collectors;
import org.spanwake.engine.internal.analysis.Fitness;
import org.spanwake.engine.internal.text.Words;

/** Whether a recording is fit. As CSV it is a row for each problem. */
public final class FitnessExport {
    private FitnessExport() {}

    public static void write(Fitness fitness, Format format, Writer out) throws IOException {
        switch (format) {
            case TEXT -> writeText(fitness, new TextPage(out));
            case JSON ->
                JsonValues.writeDocument(
                        JsonValues.object(
                                "fit", fitness.isFit(),
                                "spans", fitness.spans(),
                                "hosts", fitness.hosts(),
                                "problems",
                                        fitness.problems().stream()
                                                .map(FitnessExport::problem)
                                                .toList(),
                                "counters", SummaryExport.counters(fitness.counters())),
                        out);
            case CSV -> {
                try (Rows rows = Rows.open(format, List.of("host", "level", "lack", "cost", "commands"), out)) {
                    for (Fitness.Problem p : fitness.problems()) {
                        String commands = p.commands().stream()
                                .map(c -> c.replaceFirst(" +#.*", ""))
                                .collect(Collectors.joining("; "));
                        rows.row(List.of(p.host(), Words.id(p.level()), p.lack(), p.cost(), commands));
                    }
                }
            }
        }
    }

    private static Object problem(Fitness.Problem problem) {
        return JsonValues.object(
                "host", problem.host(),
                "level", Words.id(problem.level()),
                "lack", problem.lack(),
                "cost", problem.cost(),
                "commands", problem.commands());
    }

    private static void writeText(Fitness fitness, TextPage page) throws IOException {
        String verdict = !fitness.isFit() ? "Not fit" : fitness.problems().isEmpty() ? "Fit" : "Fit, with limits";
        page.line(verdict + ": " + Words.count(fitness.spans(), "span") + " on " + String.join(", ", fitness.hosts())
                + ".");
        for (Fitness.Problem problem : fitness.problems()) {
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
