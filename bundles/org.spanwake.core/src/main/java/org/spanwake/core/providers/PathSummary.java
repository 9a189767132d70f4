package org.spanwake.core.providers;

import com.carrotsearch.hppc.LongLongHashMap;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.function.Function;
import java.util.function.LongFunction;
import java.util.function.LongToIntFunction;
import java.util.function.Predicate;
import java.util.function.ToLongFunction;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.jspecify.annotations.Nullable;
import org.spanwake.core.RequestSegment;
import org.spanwake.core.Requests;
import org.spanwake.engine.internal.analysis.summary.LatencyBands;
import org.spanwake.engine.internal.model.spans.Spans;
import org.spanwake.engine.internal.path.Cause;
import org.spanwake.engine.internal.store.Sorted;
import org.spanwake.engine.internal.text.Words;
import org.spanwake.engine.internal.totals.RequestTable;

/**
 * The content of the Path Summary view: the time of some requests by cause, by span and by blocking request. It
 * compares a focus group with the typical requests.
 *
 * @param focusTitle the name of the focus group: the slow requests, or the selected one
 */
public record PathSummary(String title, String focusTitle, List<Group> groups) {
    private static final int MOST_ROWS = 12;
    private static final String ONE_REQUEST = "This request";

    /**
     * One line of the summary. {@code focus} and {@code typical} are mean times per request in those groups.
     *
     * @param palette the style of the row's cause, or null if the row is not a cause
     * @param request the blocking request, or {@link Spans#NONE}
     */
    public record Row(
            String name,
            long total,
            long focus,
            long typical,
            @Nullable Palette palette,
            int request) {}

    /** The sums that the columns are made of. */
    private record Sums(RequestTable.Sum all, RequestTable.Sum focus, RequestTable.Sum typical) {
        Row row(String name, ToLongFunction<RequestTable.Sum> amount, @Nullable Palette palette, int request) {
            return new Row(
                    name,
                    amount.applyAsLong(all),
                    focus.meanPerRequest(amount.applyAsLong(focus)),
                    typical.meanPerRequest(amount.applyAsLong(typical)),
                    palette,
                    request);
        }

        /** A row for each of the largest keys, and one for the rest. */
        List<Row> rows(
                Function<RequestTable.Sum, LongLongHashMap> amounts,
                LongFunction<String> name,
                LongToIntFunction request) {
            LongLongHashMap totals = amounts.apply(all);
            long[] keys = LongStream.concat(
                            LongStream.of(totals.keys().toArray()),
                            LongStream.of(amounts.apply(typical).keys().toArray())
                                    .filter(key -> !totals.containsKey(key)))
                    .sorted()
                    .toArray();
            int[] largest = Sorted.places(
                    LongStream.of(keys).map(key -> -totals.get(key)).toArray());
            List<Row> rows = new ArrayList<>();
            for (int i = 0; i < Math.min(largest.length, MOST_ROWS + 1); i++) {
                int[] places = Arrays.copyOfRange(largest, i, i < MOST_ROWS ? i + 1 : largest.length);
                ToLongFunction<RequestTable.Sum> amount = sum -> IntStream.of(places)
                        .mapToLong(place -> amounts.apply(sum).get(keys[place]))
                        .sum();
                long key = keys[places[0]];
                rows.add(
                        places.length == 1
                                ? row(name.apply(key), amount, null, request.applyAsInt(key))
                                : row(Words.number(places.length) + " more", amount, null, Spans.NONE));
            }
            return rows;
        }
    }

    /** One breakdown of the time, such as by cause or by span. */
    public record Group(String name, List<Row> rows) {}

    /** Compares one request with the typical requests of its operation. */
    public static PathSummary ofRequest(Requests requests, int span) {
        RequestSegment request = requests.request(span);
        RequestTable.Sum own = requests.sum(List.of(request), rank -> true);
        return of(
                requests,
                requests.labelWithId(request.root()),
                ONE_REQUEST,
                own,
                own,
                requests.typical(request.getName()));
    }

    /** Compares the slow requests with the typical ones, among those that pass a filter. */
    public static PathSummary of(Requests requests, String title, Predicate<RequestSegment> wanted) {
        List<RequestSegment> all = requests.slowestFirst().stream()
                .filter(RequestSegment::isWhole)
                .filter(wanted)
                .toList();
        LatencyBands bands = new LatencyBands(all.size());
        return of(
                requests,
                title + ": " + Words.count(all.size(), "request"),
                "Slow",
                requests.sum(all, rank -> true),
                requests.sum(all, bands::isSlow),
                requests.sum(all, bands::isTypical));
    }

    private static PathSummary of(
            Requests requests,
            String title,
            String focusTitle,
            RequestTable.Sum all,
            RequestTable.Sum focus,
            RequestTable.Sum typical) {
        Sums sums = new Sums(all, focus, typical);
        List<Row> causes = Cause.ALL.stream()
                .map(cause -> sums.row(Palette.of(cause).title(), sum -> sum.in(cause), Palette.of(cause), Spans.NONE))
                .filter(cause -> cause.total() > 0 || cause.typical() > 0)
                .sorted(Comparator.comparingLong(Row::total).reversed())
                .toList();
        List<Row> spans = sums.rows(
                RequestTable.Sum::bySpanName,
                id -> Words.printable(requests.spans().labelOfNames(id)),
                id -> Spans.NONE);
        // A typical request is behind others, but not behind any particular one, so those rows have no typical time.
        List<Row> blockers = new Sums(all, focus, requests.sum(List.of(), rank -> true))
                .rows(RequestTable.Sum::byBlocker, root -> requests.labelWithId((int) root), root -> (int) root);
        return new PathSummary(
                title,
                focusTitle,
                List.of(
                        new Group("By cause", causes),
                        new Group("By span", spans),
                        new Group("By blocking request", blockers)));
    }

    public List<Row> causes() {
        return groups.get(0).rows();
    }

    public List<String> headers() {
        return columns("Where", focusTitle, "Typical", "Total", "Share");
    }

    public List<String> cells(Row row) {
        long whole = causes().stream().mapToLong(Row::total).sum();
        return columns(
                row.name(),
                durationText(row.focus()),
                durationText(row.typical()),
                durationText(row.total()),
                Words.percent(row.total(), whole));
    }

    /** Leaves out the total of one request, which would repeat its time. */
    private List<String> columns(String name, String focus, String typical, String total, String share) {
        return focusTitle.equals(ONE_REQUEST)
                ? List.of(name, focus, typical, share)
                : List.of(name, focus, typical, total, share);
    }

    private static String durationText(long nanos) {
        return nanos == 0 ? "" : Words.duration(nanos);
    }
}
