package org.spanwake.core.providers;

import com.carrotsearch.hppc.IntLongHashMap;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.function.Function;
import java.util.function.IntFunction;
import java.util.function.IntUnaryOperator;
import java.util.function.Predicate;
import java.util.function.ToLongFunction;
import java.util.stream.IntStream;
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
 * The content of the Path Summary view: the time of some requests by cause, by thread and by blocking request. It
 * compares a focus group with the typical requests.
 *
 * @param focusTitle the name of the focus group: the slow requests, or the selected one
 */
public record PathSummary(String title, String focusTitle, List<Group> groups) {
    private static final int MOST_ROWS = 12;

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

    private interface RowMaker {
        Row of(String name, ToLongFunction<RequestTable.Sum> amount, @Nullable Palette palette, int request);
    }

    /** One breakdown of the time, such as by cause or by thread. */
    public record Group(String name, List<Row> rows) {}

    /** Compares one request with the typical requests of its operation. */
    public static PathSummary ofRequest(Requests requests, int span) {
        RequestSegment request = requests.request(span);
        RequestTable.Sum own = requests.sum(List.of(request), rank -> true);
        return of(
                requests,
                requests.labelWithId(request.root()),
                "This request",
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
        RowMaker row = (name, amount, palette, request) -> new Row(
                name,
                amount.applyAsLong(all),
                focus.meanPerRequest(amount.applyAsLong(focus)),
                typical.meanPerRequest(amount.applyAsLong(typical)),
                palette,
                request);
        List<Row> causes = Cause.ALL.stream()
                .map(cause -> row.of(Palette.of(cause).title(), sums -> sums.in(cause), Palette.of(cause), Spans.NONE))
                .filter(cause -> cause.total() > 0 || cause.typical() > 0)
                .sorted(Comparator.comparingLong(Row::total).reversed())
                .toList();
        return new PathSummary(
                title,
                focusTitle,
                List.of(
                        new Group("By cause", causes),
                        new Group(
                                "By thread",
                                rows(
                                        row,
                                        all,
                                        RequestTable.Sum::byLane,
                                        lane -> requests.label(requests.graph().lane(lane)),
                                        lane -> Spans.NONE)),
                        new Group(
                                "By blocking request",
                                rows(row, all, RequestTable.Sum::byBlocker, requests::labelWithId, root -> root))));
    }

    private static List<Row> rows(
            RowMaker row,
            RequestTable.Sum all,
            Function<RequestTable.Sum, IntLongHashMap> amounts,
            IntFunction<String> name,
            IntUnaryOperator request) {
        IntLongHashMap totals = amounts.apply(all);
        int[] largest = Sorted.by(IntStream.of(totals.keys().toArray()).sorted().toArray(), key -> -totals.get(key));
        List<Row> rows = new ArrayList<>();
        for (int i = 0; i < Math.min(largest.length, MOST_ROWS + 1); i++) {
            int[] keys = Arrays.copyOfRange(largest, i, i < MOST_ROWS ? i + 1 : largest.length);
            ToLongFunction<RequestTable.Sum> sum = sums ->
                    IntStream.of(keys).mapToLong(amounts.apply(sums)::get).sum();
            rows.add(
                    keys.length == 1
                            ? row.of(name.apply(keys[0]), sum, null, request.applyAsInt(keys[0]))
                            : row.of(Words.number(keys.length) + " more", sum, null, Spans.NONE));
        }
        return rows;
    }

    public List<Row> causes() {
        return groups.get(0).rows();
    }

    public List<String> headers() {
        return List.of("Where", focusTitle, "Typical", "Total", "Share");
    }

    public List<String> cells(Row row) {
        long whole = causes().stream().mapToLong(Row::total).sum();
        return List.of(
                row.name(),
                durationText(row.focus()),
                durationText(row.typical()),
                durationText(row.total()),
                Words.percent(Words.share(row.total(), whole)));
    }

    private static String durationText(long nanos) {
        return nanos == 0 ? "" : Words.duration(nanos);
    }
}
