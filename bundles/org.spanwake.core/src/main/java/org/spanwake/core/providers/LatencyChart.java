package org.spanwake.core.providers;

import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.spanwake.core.RequestSegment;
import org.spanwake.core.Requests;
import org.spanwake.engine.internal.store.Sorted;

/**
 * Computes the data of the latency charts: request durations on a logarithmic scale, against time and as a histogram.
 *
 * @param slowestFirst the charted requests
 * @param logLow the logarithm of the shortest duration on the scale
 */
public record LatencyChart(List<RequestSegment> slowestFirst, double logLow, double logHigh) {
    private static final double MARGIN = 1.15;

    /**
     * Charts the completely recorded requests, on a scale that fits them.
     *
     * @param roots the requests to chart, slowest first; or null for all
     * @param operation the label of the operation to chart, or null for all
     */
    public static LatencyChart of(Requests requests, int @Nullable [] roots, @Nullable String operation) {
        List<RequestSegment> charted = (roots == null
                        ? requests.slowestFirst().stream()
                        : IntStream.of(roots).mapToObj(requests::request))
                .filter(request -> request.isWhole()
                        && (operation == null || request.getName().equals(operation)))
                .toList();
        long longest = charted.isEmpty() ? 1 : charted.get(0).getLength();
        long shortest = charted.isEmpty() ? 1 : charted.get(charted.size() - 1).getLength();
        return new LatencyChart(
                charted, Math.log(Math.max(1, shortest) / MARGIN), Math.log(Math.max(1, longest) * MARGIN));
    }

    /** The same requests, on the part of the scale between two places. */
    public LatencyChart zoomed(double low, double high) {
        return new LatencyChart(slowestFirst, logAt(low), logAt(high));
    }

    /** The same scale, with only the requests that start in a time range. */
    public LatencyChart during(long from, long to) {
        return new LatencyChart(
                slowestFirst.stream()
                        .filter(request -> request.getStart() >= from && request.getStart() <= to)
                        .toList(),
                logLow,
                logHigh);
    }

    /** Where a duration lies on the scale. It is in sight from 0 to 1. */
    public double place(long duration) {
        return (Math.log(Math.max(1, duration)) - logLow) / (logHigh - logLow);
    }

    public long durationAt(double place) {
        return Math.round(Math.exp(logAt(place)));
    }

    private double logAt(double place) {
        return logLow + place * (logHigh - logLow);
    }

    /** Requires at least one request. */
    public long percentile(int percent) {
        return slowestFirst
                .get(slowestFirst.size() - 1 - Sorted.rank(slowestFirst.size(), percent))
                .getLength();
    }

    public int[] histogram(int bins) {
        int[] counts = new int[bins];
        between(0, 1).forEach(request -> counts[cell(place(request.getLength()), bins)]++);
        return counts;
    }

    /**
     * The scatter plot, as a grid by start time and then duration. A cell has the style of the main cause of its
     * slowest request, or null if it is empty.
     */
    public @Nullable Palette[][] dots(long from, long to, int columns, int rows) {
        @Nullable Palette[][] grid = new Palette[columns][rows];
        during(from, to).between(0, 1).forEach(request -> {
            int column = cell((double) (request.getStart() - from) / Math.max(1, to - from), columns);
            int row = cell(place(request.getLength()), rows);
            if (grid[column][row] == null) {
                grid[column][row] = Palette.of(request.mainCause());
            }
        });
        return grid;
    }

    private static int cell(double place, int cells) {
        return Math.min(cells - 1, (int) (place * cells));
    }

    /** The requests between two places on the scale, slowest first. */
    public Stream<RequestSegment> between(double low, double high) {
        double shortest = Math.exp(logAt(low));
        double longest = Math.exp(logAt(high));
        return slowestFirst.stream()
                .filter(request -> Math.max(1, request.getLength()) >= shortest && request.getLength() <= longest);
    }
}
