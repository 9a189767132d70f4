package org.spanwake.core.providers;

import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import org.jspecify.annotations.Nullable;
import org.spanwake.core.RequestSegment;
import org.spanwake.core.Requests;
import org.spanwake.engine.internal.path.Cause;
import org.spanwake.engine.internal.store.Sorted;

/**
 * Computes the data of the latency charts: request durations on a logarithmic scale, against time and as a histogram.
 */
public final class LatencyChart {
    private static final double MARGIN = 1.15;

    private final List<RequestSegment> slowestFirst;
    private final double logLow;
    private final double logHigh;

    /** Charts the completely recorded requests of the operation with this label, or of all operations if it is null. */
    public LatencyChart(Requests requests, @Nullable String operation) {
        slowestFirst = requests.slowestFirst().stream()
                .filter(r -> r.isWhole() && (operation == null || r.getName().equals(operation)))
                .toList();
        logHigh = Math.log(MARGIN
                * (slowestFirst.isEmpty() ? 1 : Math.max(1, slowestFirst.get(0).getLength())));
        logLow = Math.log((slowestFirst.isEmpty()
                        ? 1
                        : Math.max(1, slowestFirst.get(slowestFirst.size() - 1).getLength()))
                / MARGIN);
    }

    public int size() {
        return slowestFirst.size();
    }

    /** Where a duration lies on the scale, from 0 to 1. */
    public double place(long duration) {
        return (Math.log(Math.max(1, duration)) - logLow) / (logHigh - logLow);
    }

    public long durationAt(double place) {
        return Math.round(Math.exp(logLow + place * (logHigh - logLow)));
    }

    public long percentile(int percent) {

        return slowestFirst.isEmpty()
                ? 0
                : slowestFirst
                        .get(slowestFirst.size() - 1 - Sorted.rank(slowestFirst.size(), percent))
                        .getLength();
    }

    public int[] histogram(int bins) {
        int[] counts = new int[bins];
        slowestFirst.forEach(request -> counts[cell(place(request.getLength()), bins)]++);
        return counts;
    }

    /**
     * The scatter plot, as a grid by start time and then duration. A cell has the style of the largest cause of its
     * slowest request, or null if it is empty.
     */
    public @Nullable Palette[][] dots(long from, long to, int columns, int rows) {
        @Nullable Palette[][] grid = new Palette[columns][rows];
        for (RequestSegment request : slowestFirst) {
            if (request.getStart() >= from && request.getStart() <= to) {
                int column = cell((double) (request.getStart() - from) / Math.max(1, to - from), columns);
                int row = cell(place(request.getLength()), rows);
                if (grid[column][row] == null) {
                    grid[column][row] = Palette.of(Collections.max(Cause.ALL, Comparator.comparingLong(request::in)));
                }
            }
        }
        return grid;
    }

    private static int cell(double place, int cells) {
        return Math.max(0, Math.min(cells - 1, (int) (place * cells)));
    }

    /**
     * The root spans of the requests in a rectangle of the plot, slowest first. {@code low} and {@code high} are
     * positions on the duration scale, from 0 to 1.
     */
    public int[] pick(long from, long to, double low, double high) {
        return slowestFirst.stream()
                .filter(r -> r.getStart() >= from
                        && r.getStart() <= to
                        && place(r.getLength()) >= low
                        && place(r.getLength()) <= high)
                .mapToInt(RequestSegment::root)
                .toArray();
    }
}
