package org.spanwake.core.providers;

import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import org.jspecify.annotations.Nullable;
import org.spanwake.core.RequestSegment;
import org.spanwake.core.Requests;
import org.spanwake.engine.internal.path.Cause;
import org.spanwake.engine.internal.store.Sorted;

/** The durations of some requests on a logarithmic scale, against time and as a histogram. */
public final class LatencyChart {
    private static final double MARGIN = 1.15;

    private final List<RequestSegment> members;
    private final double logLow;
    private final double logHigh;

    /** Of the whole requests of an operation, by its label, or of all for null. */
    public LatencyChart(Requests requests, @Nullable String operation) {
        members = requests.slowestFirst().stream()
                .filter(r -> r.isWhole() && (operation == null || r.getName().equals(operation)))
                .toList();
        logHigh = Math.log(
                MARGIN * (members.isEmpty() ? 1 : Math.max(1, members.get(0).getLength())));
        logLow = Math.log((members.isEmpty()
                        ? 1
                        : Math.max(1, members.get(members.size() - 1).getLength()))
                / MARGIN);
    }

    public int size() {
        return members.size();
    }

    /** Where a duration lies on the scale, from 0 to 1. */
    public double place(long duration) {
        return (Math.log(Math.max(1, duration)) - logLow) / (logHigh - logLow);
    }

    public long durationAt(double place) {
        return Math.round(Math.exp(logLow + place * (logHigh - logLow)));
    }

    public long percentile(int percent) {

        return members.isEmpty()
                ? 0
                : members.get(members.size() - 1 - Sorted.rank(members.size(), percent))
                        .getLength();
    }

    public int[] histogram(int bins) {
        int[] counts = new int[bins];
        members.forEach(request -> counts[cell(place(request.getLength()), bins)]++);
        return counts;
    }

    /** A grid by start time and then duration. A cell has the largest part of its slowest request, or null. */
    public @Nullable Palette[][] dots(long from, long to, int columns, int rows) {
        @Nullable Palette[][] grid = new Palette[columns][rows];
        for (RequestSegment request : members) {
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
     * The roots of the requests that start between two times and lie between two places on the scale, slowest first.
     */
    public int[] pick(long from, long to, double low, double high) {
        return members.stream()
                .filter(r -> r.getStart() >= from
                        && r.getStart() <= to
                        && place(r.getLength()) >= low
                        && place(r.getLength()) <= high)
                .mapToInt(RequestSegment::root)
                .toArray();
    }
}
