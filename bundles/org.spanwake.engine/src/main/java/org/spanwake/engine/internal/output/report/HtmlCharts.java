package org.spanwake.engine.internal.output.report;

import com.carrotsearch.hppc.IntHashSet;
import java.io.IOException;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.IntFunction;
import java.util.stream.IntStream;
import org.spanwake.engine.internal.analysis.Analysis;
import org.spanwake.engine.internal.analysis.summary.GroupTotals;
import org.spanwake.engine.internal.analysis.summary.Operation;
import org.spanwake.engine.internal.analysis.summary.Summarizer;
import org.spanwake.engine.internal.analysis.summary.Summary;
import org.spanwake.engine.internal.io.Progress;
import org.spanwake.engine.internal.output.tables.SummaryText;
import org.spanwake.engine.internal.path.Cause;
import org.spanwake.engine.internal.text.Words;

/** Draws an operation's charts: a histogram of durations, and where the time went in each band of percentiles. */
record HtmlCharts(Analysis analysis, Html html) {
    private static final int BINS = 40;
    private static final int[] BANDS = {0, 50, 90, 99, 100};

    /** A part of a bar is drawn only if it takes at least 1/400 of the full width. */
    private static final int VISIBLE_DIVISOR = 400;

    private static final int SHADES = 5;

    void write(Operation operation) throws IOException {
        html.add(
                "<section class=\"operation\"><h3>%s</h3><p class=\"note\">Slow"
                        + " against typical: %s%s</p><div class=\"pair\">",
                Html.name(operation.label()), SummaryText.contrast(operation), withQueue(operation));
        histogram(operation.durations().stream().toArray());
        bands(operation.requests().toArray());
        html.add("</div></section>\n");
    }

    private static String withQueue(Operation operation) {
        long[] latencies = operation.latenciesWithQueue();
        return latencies.length == 0
                ? ""
                : " From arrival, with the wait before the span: " + SummaryText.p50AndP95(latencies) + ".";
    }

    /** Draws a histogram. Its bins are logarithmic, because latencies cover orders of magnitude. */
    private void histogram(long[] sorted) throws IOException {
        double low = Math.log(Math.max(1, sorted[0]));
        double range = Math.max(0.1, Math.log(Math.max(1, sorted[sorted.length - 1])) - low);
        IntFunction<String> edge = bin -> Words.duration(Math.round(Math.exp(low + range * bin / BINS)));
        int[] counts = new int[BINS];
        for (long nanos : sorted) {
            counts[Math.min(BINS - 1, (int) ((Math.log(Math.max(1, nanos)) - low) / range * BINS))]++;
        }
        int tallest = IntStream.of(counts).max().orElse(1);
        html.add(
                "<figure><figcaption>Requests by duration (logarithmic; the"
                        + " tallest bar is %s)</figcaption><div class=\"histogram\">",
                Words.number(tallest));
        for (int bin = 0; bin < BINS; bin++) {
            String count = Words.count(counts[bin], "request");
            html.add("<span title=\"%s from %s to %s\">", count, edge.apply(bin), edge.apply(bin + 1));
            String height = Html.percent(counts[bin], tallest);
            html.add(counts[bin] == 0 ? "</span>" : "<i style=\"height:%s\"></i></span>", height);
        }
        html.add("</div><div class=\"axis\">");
        for (int bin = 0; bin <= BINS; bin += BINS / 4) {
            html.add("<span>%s</span>", edge.apply(bin));
        }
        html.add("</div></figure>");
    }

    /** Draws a bar for the mean request in each band of percentiles. */
    private void bands(int[] fastestFirst) throws IOException {
        Map<String, GroupTotals> bands = new LinkedHashMap<>();
        int from = 0;
        int lower = 0;
        for (int band = 1; band < BANDS.length; band++) {
            int to = (int) ((long) fastestFirst.length * BANDS[band] / 100);
            if (to > from) {
                IntHashSet members = IntHashSet.from(Arrays.copyOfRange(fastestFirst, from, to));
                Summary summary = Summarizer.summarize(analysis, members::contains, Progress.NONE);
                bands.put("p" + lower + " to p" + BANDS[band], summary.all());
                from = to;
                lower = BANDS[band];
            }
        }
        long scale = bands.values().stream().mapToLong(GroupTotals::mean).max().orElse(0);
        html.add(
                "<figure><figcaption>The mean request in each band of percentiles</figcaption><table class=\"bands\">");
        for (Map.Entry<String, GroupTotals> band : bands.entrySet()) {
            GroupTotals totals = band.getValue();
            html.add(
                    "<tr><td>%s<td class=\"n\">%s<td class=\"n\">%s<td class=\"wide\">",
                    band.getKey(), Words.count(totals.requests(), "request"), Words.duration(totals.mean()));
            bar(totals.parts(), totals.requests(), scale * totals.requests());
            html.add("</tr>");
        }
        html.add("</table></figure>");
    }

    /**
     * Draws some requests' time as a stacked bar, whose full width stands for {@code scale} nanoseconds. The parts are
     * in the same order in all bars.
     */
    void bar(Map<String, Long> parts, long requests, long scale) throws IOException {
        long whole = parts.values().stream().mapToLong(Long::longValue).sum();
        html.add("<div class=\"bar\">");
        for (Map.Entry<String, Long> part : new TreeMap<>(parts).entrySet()) {
            String name = part.getKey();
            String style = Cause.ALL.stream()
                    .filter(cause -> cause.label().equals(name))
                    .map(Cause::key)
                    .findFirst()
                    .orElse("own shade" + Math.floorMod(name.hashCode(), SHADES));
            if (part.getValue() >= scale / VISIBLE_DIVISOR) {
                html.add(
                        "<span class=\"%s\" style=\"width:%s\" title=\"%s: %s a request (%s)\">%s</span>",
                        style,
                        Html.percent(part.getValue(), scale),
                        Html.name(name),
                        Words.duration(part.getValue() / requests),
                        Words.percent(part.getValue(), whole),
                        part.getValue() >= scale / 8 ? Html.name(name) : "");
            }
        }
        html.add("</div>");
    }
}
