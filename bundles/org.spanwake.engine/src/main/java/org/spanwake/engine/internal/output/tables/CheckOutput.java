package org.spanwake.engine.internal.output.tables;

import java.io.IOException;
import java.io.Writer;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;
import org.spanwake.engine.internal.analysis.findings.RecordingCheck;
import org.spanwake.engine.internal.analysis.findings.RecordingCheck.Problem;
import org.spanwake.engine.internal.io.Json;
import org.spanwake.engine.internal.output.Format;
import org.spanwake.engine.internal.output.Table;
import org.spanwake.engine.internal.output.TextPage;
import org.spanwake.engine.internal.text.Words;

/** Writes the result of {@code spanwake check}, which says what a recording lacks. CSV has a row for each problem. */
public final class CheckOutput {
    private static final Table<Problem> PROBLEM = new Table<Problem>()
            .text("host", Problem::host)
            .text("level", problem -> Words.id(problem.level()))
            .text("lack", Problem::lack)
            .text("cost", Problem::cost)
            .text("commands", problem -> onOneLine(problem.commands()));

    private CheckOutput() {}

    public static void write(RecordingCheck check, Format format, Writer out) throws IOException {
        switch (format) {
            case TEXT -> writeText(check, new TextPage(out));
            case JSON -> Json.writeDocument(document(check), out);
            case CSV -> PROBLEM.write(check.problems().stream(), format, out);
        }
    }

    /** Joins shell commands, without their comments. */
    private static String onOneLine(List<String> commands) {
        return commands.stream().map(line -> line.replaceFirst(" +#.*", "")).collect(Collectors.joining("; "));
    }

    private static Object document(RecordingCheck check) {
        return Json.object(
                "fit", check.isFit(),
                "spans", check.spans(),
                "hosts", check.hosts(),
                "problems", SummaryOutput.array(check.problems(), CheckOutput::problem),
                "counters", SummaryOutput.counters(check.counters()));
    }

    private static Object problem(Problem problem) {
        Map<String, @Nullable Object> object = PROBLEM.toMap(problem);
        object.put("commands", problem.commands());
        return object;
    }

    private static void writeText(RecordingCheck check, TextPage page) throws IOException {
        String verdict = !check.isFit() ? "Not fit" : check.problems().isEmpty() ? "Fit" : "Fit, with limits";
        page.line(
                verdict + ": " + Words.count(check.spans(), "span") + " on " + String.join(", ", check.hosts()) + ".");
        for (Problem problem : check.problems()) {
            String host = problem.host().isEmpty() ? "" : problem.host() + ": ";
            page.heading(host + problem.lack() + " [" + Words.id(problem.level()) + "]");
            page.paragraph("  Cost: ", problem.cost() + ".");
            if (!problem.commands().isEmpty()) {
                page.line("  In the next recording:");
            }
            for (String command : problem.commands()) {
                page.line("    " + command);
            }
        }
        if (!check.counters().raised().isEmpty()) {
            page.heading("Counters");
            List<String> lines = check.counters().lines();
            lines.removeAll(check.problems().stream().map(Problem::lack).toList());
            for (String line : lines) {
                page.paragraph("  ", line);
            }
        }
    }
}
