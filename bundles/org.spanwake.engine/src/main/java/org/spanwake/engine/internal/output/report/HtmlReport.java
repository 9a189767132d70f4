package org.spanwake.engine.internal.output.report;

import static java.util.Objects.requireNonNull;

import java.io.IOException;
import java.io.InputStream;
import java.io.Writer;
import java.nio.charset.StandardCharsets;
import java.time.Instant;
import java.util.Base64;
import java.util.List;
import org.apache.commons.codec.digest.DigestUtils;
import org.spanwake.engine.internal.analysis.Analysis;
import org.spanwake.engine.internal.analysis.findings.Finding;
import org.spanwake.engine.internal.analysis.findings.Findings;
import org.spanwake.engine.internal.analysis.summary.GroupTotals;
import org.spanwake.engine.internal.analysis.summary.Operation;
import org.spanwake.engine.internal.analysis.summary.Summary;
import org.spanwake.engine.internal.graph.State;
import org.spanwake.engine.internal.io.Progress;
import org.spanwake.engine.internal.output.Colours;
import org.spanwake.engine.internal.output.tables.SummaryText;
import org.spanwake.engine.internal.path.Cause;
import org.spanwake.engine.internal.text.Words;
import org.spanwake.engine.internal.totals.PathStacker;

/**
 * Writes the summary as one self-contained HTML page, whose security policy forbids any network request. Each section
 * is capped, so the page does not grow with the recording.
 */
public final class HtmlReport {
    private static final int MOST_ROWS = 100;
    private static final int MOST_CHARTS = 12;

    private final Summary summary;
    private final Analysis analysis;
    private final Html html;

    private HtmlReport(Summary summary, Writer out) {
        this.summary = summary;
        this.analysis = summary.analysis();
        this.html = new Html(out);
    }

    public static void write(Summary summary, List<Finding> findings, String title, Progress progress, Writer out)
            throws IOException {
        String script = resource("report.js");
        HtmlReport report = new HtmlReport(summary, out);
        report.html.add(
                "<!DOCTYPE html>\n<html lang=\"en\"><head><meta charset=\"utf-8\">\n"
                        + "<meta http-equiv=\"Content-Security-Policy\" content=\"default-src 'none';"
                        + " style-src 'unsafe-inline'; img-src data:; script-src 'sha256-%s'\">\n"
                        + "<meta name=\"viewport\" content=\"width=device-width, initial-scale=1\">\n"
                        + "<link rel=\"icon\" href=\"data:,\"><title>Spanwake: %s</title>\n<style>\n",
                Base64.getEncoder().encodeToString(DigestUtils.sha256(script)), title);
        out.write(resource("report.css"));
        for (State state : State.ALL) {
            report.html.add(".%s { background: %s; }\n", Words.id(state), Colours.of(state));
        }
        for (Cause cause : Cause.ALL) {
            report.html.add(".%s { background: %s; }\n", cause.key(), Colours.of(cause));
        }
        report.html.add("</style></head>\n<body>\n");
        report.body(findings, title, progress);
        out.write("<script>" + script + "</script>\n</body></html>\n");
    }

    private static String resource(String name) throws IOException {
        try (InputStream in = requireNonNull(HtmlReport.class.getResourceAsStream(name))) {
            return new String(in.readAllBytes(), StandardCharsets.UTF_8).replace("\r", "");
        }
    }

    private void body(List<Finding> findings, String title, Progress progress) throws IOException {
        int[] requests = analysis.tree().tops(summary.covers()).toArray();
        html.add("<h1>Why requests were slow</h1>\n<p>%s: %s.", title, SummaryText.headline(summary));
        if (requests.length > 0) {
            long firstStart = analysis.spans().start(requests[0]);
            html.add(" The first began at %s.", Instant.ofEpochSecond(firstStart / 1_000_000_000));
        }
        html.add("</p>\n<nav><a href=\"#findings\">Findings</a> <a href=\"#operations\">Operations</a>"
                + " <a href=\"#flame\">Flame graph</a> <a href=\"#slowest\">Slowest requests</a>"
                + "<span class=\"legend\">");
        for (Cause cause : Cause.ALL) {
            html.add("<span><i class=\"%s\"></i>%s</span>", cause.key(), cause.label());
        }
        html.add("</span></nav>\n");
        warnings();
        List<Integer> drawn = HtmlTimelines.choose(summary, findings);
        findings(findings, drawn);
        operations();
        String levels = analysis.stacks().isEmpty()
                ? "a request's spans, what the innermost waited for,"
                : "a request's spans, its methods, what it waited for, the methods of the thread that it waited for,";
        html.add("<h2 id=\"flame\">Flame graph of critical-path time</h2>\n<p class=\"note\">From the top: " + levels
                + " and the state of the thread that the path was on. Click a frame to zoom.</p>\n");
        new HtmlFlame(html)
                .write(PathStacker.stack(
                        analysis.graph(), analysis.stacks(), PathStacker.Detail.APPLICATION, requests, progress));
        html.add("<h2 id=\"slowest\">Slowest requests</h2>\n");
        for (int request : drawn) {
            new HtmlTimelines(analysis, html).write(request, summary.explanation(request));
        }
    }

    private void warnings() throws IOException {
        List<String> warnings = analysis.warnings();
        if (!analysis.join().sources().isEmpty()) {
            html.add("<p>%s</p>\n", analysis.join().describe());
        }
        if (!warnings.isEmpty()) {
            html.add("<details class=\"warnings\" open><summary>Limits of this recording</summary><ul>\n");
            for (String warning : warnings) {
                html.add("<li>%s</li>\n", warning);
            }
            html.add("</ul></details>\n");
        }
    }

    private void findings(List<Finding> findings, List<Integer> drawn) throws IOException {
        html.add("<h2 id=\"findings\">Findings</h2>\n");
        if (Findings.nothingStandsOut(findings)) {
            html.add("<p>%s</p>\n", SummaryText.noFindings(summary));
        }
        for (Finding finding : findings) {
            String severity = Words.id(finding.severity());
            html.add("<section class=\"finding %s\"><h3>%s</h3>", severity, finding.summary());
            html.add("<p class=\"note\">%s, %s</p>", finding.id(), severity);
            html.add("<p>%s</p><p><b>What to do:</b> %s</p>", finding.explanation(), finding.advice());
            html.add(finding.examples().isEmpty() ? "<p>" : "<p>Examples:");
            for (int request : finding.examples()) {
                String template =
                        drawn.contains(request) ? " <a href=\"#r%2$s\"><code>%1$s</code></a>" : " <code>%s</code>";
                html.add(template, analysis.spans().traceId(request), request);
            }
            html.add("</p></section>\n");
        }
    }

    private void operations() throws IOException {
        List<Operation> all = summary.operations();
        html.add("<h2 id=\"operations\">Operations</h2>\n<table><tr><th>service<th>operation<th class=\"n\">count"
                + "<th class=\"n\">p50<th class=\"n\">p95<th class=\"n\">p99<th class=\"n\">max"
                + "<th class=\"wide\">where the time went</tr>\n");
        HtmlCharts charts = new HtmlCharts(analysis, html);
        for (Operation operation : all.subList(0, Math.min(MOST_ROWS, all.size()))) {
            GroupTotals totals = operation.all();
            html.add("<tr><td>%s<td>%s", Html.name(operation.service()), Html.name(operation.name()));
            html.add("<td class=\"n\">%s", Words.number(totals.requests()));
            for (int percent : SummaryText.PERCENTILES) {
                html.add("<td class=\"n\">%s", Words.duration(operation.percentile(percent)));
            }
            html.add("<td>");
            charts.bar(totals.parts(), totals.requests(), totals.nanos());
            html.add("</tr>\n");
        }
        html.add("</table>\n");
        if (!SummaryText.unseenQueue(summary).isEmpty()) {
            html.add("<p class=\"note\">%s</p>\n", SummaryText.unseenQueue(summary));
        }
        for (int i = 0; i < Math.min(MOST_CHARTS, all.size()); i++) {
            charts.write(all.get(i));
        }
        if (all.size() > MOST_CHARTS) {
            html.add(
                    "<p class=\"note\">Of %s, the table has the %s with most time and the charts %s."
                            + " The CSV summary has all.</p>\n",
                    Words.count(all.size(), "operation"), Math.min(MOST_ROWS, all.size()), MOST_CHARTS);
        }
    }
}
