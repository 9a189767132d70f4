package org.spanwake.core.providers;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.function.Function;
import java.util.function.IntFunction;
import java.util.function.IntPredicate;
import java.util.function.IntToLongFunction;
import java.util.function.Predicate;
import java.util.function.ToLongFunction;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;
import org.spanwake.core.RequestSegment;
import org.spanwake.core.Requests;
import org.spanwake.engine.internal.column.Sorted;
import org.spanwake.engine.internal.summary.Bands;
import org.spanwake.engine.internal.sync.Spans;
import org.spanwake.engine.internal.text.Words;

/**
 * The time of some requests by state, by thread and by blocking request, for two groups side by side.
 *
 * @param focusTitle what the first group is: the slow requests, or the selected one
 */
public record PathSummary(String title, String focusTitle, List<Group> groups) {
    private static final int MOST_ROWS = 12;

    /**
     * One line. The focus and the typical are means for one request.
     *
     * @param look null unless it is a state
     * @param request the blocking request, or {@link Spans#NONE}
     */
    public record Row(
            String name,
            long total,
            long focus,
            long typical,
            @Nullable Palette look,
            int request) {}

    /** A way of splitting the time. */
    public record Group(String name, List<Row> rows) {}

    /** One request beside the typical ones of its operation. */
    public static PathSummary ofRequest(Requests requests, int span) {
        RequestSegment request = requests.request(span);
        List<RequestSegment> peers = requests.slowestFirst().stream()
                .filter(r -> r.isWhole() && r.isSameOperation(request))
                .toList();
        List<RequestSegment> self = List.of(request);
        return of(
                requests,
                requests.labelWithId(request.root()),
                "This request",
                self,
                self,
                band(peers, new Bands(peers.size())::isTypical));
    }

    /** The slow ones of some requests beside the typical ones. */
    public static PathSummary of(Requests requests, String title, Predicate<RequestSegment> wanted) {
        List<RequestSegment> all = requests.slowestFirst().stream()
                .filter(RequestSegment::isWhole)
                .filter(wanted)
                .toList();
        Bands bands = new Bands(all.size());
        return of(
                requests,
                title + ": " + Words.count(all.size(), "request"),
                "Slow",
                all,
                band(all, bands::isSlow),
                band(all, bands::isTypical));
    }

    private static List<RequestSegment> band(List<RequestSegment> slowestFirst, IntPredicate ranks) {
        return IntStream.range(0, slowestFirst.size())
                .filter(ranks)
                .mapToObj(rank -> slowestFirst.get(slowestFirst.size() - 1 - rank))
                .toList();
    }

    private static PathSummary of(
            Requests requests,
            String title,
            String focusTitle,
            List<RequestSegment> all,
            List<RequestSegment> focus,
            List<RequestSegment> typical) {
        List<Row> states = new ArrayList<>();
        for (Palette look : Palette.values()) {
            ToLongFunction<List<RequestSegment>> sum =
                    some -> some.stream().mapToLong(look::timeOf).sum();
            states.add(new Row(
                    look.title(),
                    sum.applyAsLong(all),
                    mean(sum.applyAsLong(focus), focus),
                    mean(sum.applyAsLong(typical), typical),
                    look,
                    Spans.NONE));
        }
        states.removeIf(row -> row.total() == 0 && row.typical() == 0);
        states.sort(Comparator.comparingLong(Row::total).reversed());
        List<List<RequestSegment>> sets = List.of(all, focus, typical);
        return new PathSummary(
                title,
                focusTitle,
                List.of(
                        new Group("By state", states),
                        new Group(
                                "By thread",
                                rows(
                                        sets,
                                        RequestSegment::byLane,
                                        requests.graph().laneCount(),
                                        lane -> requests.label(requests.graph().lane(lane)),
                                        false)),
                        new Group(
                                "By blocking request",
                                rows(
                                        sets,
                                        RequestSegment::byBlocker,
                                        requests.spans().size(),
                                        requests::labelWithId,
                                        true))));
    }

    private static List<Row> rows(
            List<List<RequestSegment>> sets,
            Function<RequestSegment, long[]> pairs,
            int keys,
            IntFunction<String> name,
            boolean areRequests) {
        long[][] sums = new long[sets.size()][keys];
        for (int set = 0; set < sums.length; set++) {
            for (RequestSegment request : sets.get(set)) {
                long[] own = pairs.apply(request);
                for (int i = 0; i < own.length; i += 2) {
                    sums[set][(int) own[i]] += own[i + 1];
                }
            }
        }
        int[] largest = Sorted.by(
                IntStream.range(0, keys).filter(key -> sums[0][key] > 0).toArray(), key -> -sums[0][key]);
        List<Row> rows = new ArrayList<>();
        for (int i = 0; i < Math.min(largest.length, MOST_ROWS + 1); i++) {
            int[] merged = Arrays.copyOfRange(largest, i, i < MOST_ROWS ? i + 1 : largest.length);
            IntToLongFunction sum =
                    set -> IntStream.of(merged).mapToLong(key -> sums[set][key]).sum();
            rows.add(new Row(
                    merged.length == 1 ? name.apply(merged[0]) : Words.number(merged.length) + " more",
                    sum.applyAsLong(0),
                    mean(sum.applyAsLong(1), sets.get(1)),
                    mean(sum.applyAsLong(2), sets.get(2)),
                    null,
                    areRequests && merged.length == 1 ? merged[0] : Spans.NONE));
        }
        return rows;
    }

    private static long mean(long total, List<RequestSegment> of) {
        return of.isEmpty() ? 0 : total / of.size();
    }

    public List<Row> states() {
        return groups.get(0).rows();
    }

    public List<String> headers() {
        return List.of("Where", focusTitle, "Typical", "Total", "Share");
    }

    public List<String> cells(Row row) {
        long whole = states().stream().mapToLong(Row::total).sum();
        return List.of(
                row.name(),
                shown(row.focus()),
                shown(row.typical()),
                shown(row.total()),
                Words.percent(Words.share(row.total(), whole)));
    }

    private static String shown(long nanos) {
        return nanos == 0 ? "" : Words.duration(nanos);
    }
}
