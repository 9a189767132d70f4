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
import org.spanwake.engine.internal.io.Progress;
import org.spanwake.engine.internal.output.tables.SummaryText;
import org.spanwake.engine.internal.path.Cause;
import org.spanwake.engine.internal.store.Sorted;
import org.spanwake.engine.internal.text.Words;

/** An operation's histogram, and the time of its requests in each band of percentiles. */
final class HtmlCharts {
    private static final int BINS = 40;
    private static final int[] BANDS = {0, 50, 90, 99, 100};

    /** The parts of a bar that are smaller than this part of its scale cannot be seen. */
    private static final int VISIBLE = 400;

    private static final int SHADES = 5;

    private final Analysis analysis;
    private final Html html;

    HtmlCharts(Analysis analysis, Html html) {
        this.analysis = analysis;
        this.html = html;
    }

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
                : " From arrival, with the wait before the span: p50 "
                        + Words.duration(Sorted.percentile(latencies, 50)) + ", p95 "
                        + Words.duration(Sorted.percentile(latencies, 95)) + ".";
    }

    /** Latencies spread over orders of magnitude, so the bins grow by a constant factor. */
    private void histogram(long[] sorted) throws IOException {
        double low = Math.log(Math.max(1, sorted[0]));
        double range = Math.max(0.1, Math.log(Math.max(1, sorted[sorted.length - 1])) - low);
        IntFunction<String> edge = bin -> Words.duration(Math.round(Math.exp(low + range * bin / BINS)));
        int[] counts = new int[BINS];
        for (long nanos : sorted) {
            counts[Math.min(BINS - 1, (int) ((Math.log(Math.max(1, nanos)) - low) / range * BINS))]++;
        }
        int most = IntStream.of(counts).max().orElse(1);
        html.add(
                "<figure><figcaption>Requests by duration (logarithmic; the"
                        + " tallest bar is %s)</figcaption><div class=\"histogram\">",
                Words.number(most));
        for (int bin = 0; bin < BINS; bin++) {
            html.add(
                    "<span title=\"%s from %s to %s\">",
                    Words.count(counts[bin], "request"), edge.apply(bin), edge.apply(bin + 1));
            html.add(
                    counts[bin] == 0 ? "</span>" : "<i style=\"height:%s\"></i></span>",
                    Html.percent(counts[bin], most));
        }
        html.add("</div><div class=\"axis\">");
        for (int bin = 0; bin <= BINS; bin += BINS / 4) {
            html.add("<span>%s</span>", edge.apply(bin));
        }
        html.add("</div></figure>");
    }

    private void bands(int[] fastestFirst) throws IOException {
        Map<String, GroupTotals> bands = new LinkedHashMap<>();
        int from = 0;
        int lower = 0;
        for (int band = 1; band < BANDS.length; band++) {
            int to = (int) ((long) fastestFirst.length * BANDS[band] / 100);
            if (to > from) {
                IntHashSet members = IntHashSet.from(Arrays.copyOfRange(fastestFirst, from, to));
                bands.put(
                        "p" + lower + " to p" + BANDS[band],
                        Summarizer.summarize(analysis, members::contains, Progress.NONE)
                                .all());
                from = to;
                lower = BANDS[band];
            }
        }
        long scale =
                bands.values().stream().mapToLong(tally -> tally.mean()).max().orElse(0);
        html.add(
                "<figure><figcaption>The mean request in each band of percentiles</figcaption><table class=\"bands\">");
        for (Map.Entry<String, GroupTotals> band : bands.entrySet()) {
            GroupTotals tally = band.getValue();
            html.add(
                    "<tr><td>%s<td class=\"n\">%s<td class=\"n\">%s<td class=\"wide\">",
                    band.getKey(), Words.count(tally.requests(), "request"), Words.duration(tally.mean()));
            bar(tally.parts(), tally.requests(), scale * tally.requests());
            html.add("</tr>");
        }
        html.add("</table></figure>");
    }

    /** The parts of some requests' time, in one order for all bars. The full width stands for {@code scale}. */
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
            if (part.getValue() >= scale / VISIBLE) {
                html.add(
                        "<span class=\"%s\" style=\"width:%s\" title=\"%s: %s a request (%s)\">%s</span>",
                        style,
                        Html.percent(part.getValue(), scale),
                        Html.name(name),
                        Words.duration(part.getValue() / requests),
                        Words.percent(Words.share(part.getValue(), whole)),
                        part.getValue() >= scale / 8 ? Html.name(name) : "");
            }
        }
        html.add("</div>");
    }
}
