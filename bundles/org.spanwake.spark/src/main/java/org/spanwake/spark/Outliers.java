package org.spanwake.spark;

import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.Function;
import java.util.function.ToDoubleFunction;
import java.util.stream.Collectors;
import org.spanwake.engine.internal.analysis.compare.Comparison;
import org.spanwake.engine.internal.path.Cause;

/** Finds the hosts and days on which one operation loses much more time to a cause than it does on most. */
final class Outliers {
    /** With fewer hosts or days, none of them is the odd one. */
    private static final int LEAST_GROUPS = 3;

    /** The least excess that matters, as a share of the usual mean latency. */
    private static final double LEAST_EXCESS = 0.25;

    /**
     * The least excess in median absolute deviations among the groups. That is five standard deviations of normal data.
     */
    private static final double LEAST_DEVIATIONS = 5 * 1.4826;

    /** The least excess in standard errors of the group's own mean, so that one stalled request is not enough. */
    private static final double LEAST_ERRORS = 3;

    /**
     * An operation's requests on one host and day.
     *
     * @param sums the nanoseconds of each {@link Cause}, by its ordinal
     * @param squares the sums of the squares of those
     */
    record Cell(String host, String day, long requests, double[] sums, double[] squares) {}

    /**
     * @param column "host" or "day"
     * @param mean the group's time in the cause, in nanoseconds a request
     * @param usual the median of all groups' means
     */
    record Outlier(String column, String name, Cause cause, long requests, double mean, double usual, int groups) {
        double excess() {
            return requests * (mean - usual);
        }
    }

    private record Estimate(String name, long requests, double mean, double error) {}

    private Outliers() {}

    /** One operation's outliers, the costliest first. */
    static List<Outlier> of(List<Cell> cells) {
        List<Outlier> outliers = new ArrayList<>();
        outliers.addAll(among("host", group(cells, Cell::host), Outliers::pooled));
        outliers.addAll(among("day", group(cells, Cell::day), Outliers::ofMedianHost));
        outliers.sort(Comparator.comparingDouble(outlier -> -outlier.excess()));
        return outliers;
    }

    private static Map<String, List<Cell>> group(List<Cell> cells, Function<Cell, String> name) {
        Map<String, List<Cell>> groups =
                cells.stream().collect(Collectors.groupingBy(name, TreeMap::new, Collectors.toList()));
        groups.values().removeIf(group -> requests(group) < Comparison.LEAST_REQUESTS);
        return groups;
    }

    private interface Estimator {
        Estimate of(String name, List<Cell> cells, Cause cause);
    }

    private static List<Outlier> among(String column, Map<String, List<Cell>> groups, Estimator estimator) {
        List<Outlier> outliers = new ArrayList<>();
        if (groups.size() < LEAST_GROUPS) {
            return outliers;
        }
        double latency = median(
                List.copyOf(groups.values()),
                cells -> Cause.ALL.stream()
                        .mapToDouble(cause -> estimator.of("", cells, cause).mean)
                        .sum());
        for (Cause cause : Cause.ALL) {
            List<Estimate> all = groups.entrySet().stream()
                    .map(group -> estimator.of(group.getKey(), group.getValue(), cause))
                    .toList();
            double usual = median(all, Estimate::mean);
            double least =
                    Math.max(LEAST_EXCESS * latency, LEAST_DEVIATIONS * median(all, one -> Math.abs(one.mean - usual)));
            all.stream()
                    .filter(one -> one.mean - usual > Math.max(least, LEAST_ERRORS * one.error))
                    .forEach(one -> outliers.add(
                            new Outlier(column, one.name, cause, one.requests, one.mean, usual, all.size())));
        }
        return outliers;
    }

    private static Estimate pooled(String name, List<Cell> cells, Cause cause) {
        long requests = requests(cells);
        double mean =
                cells.stream().mapToDouble(cell -> cell.sums[cause.ordinal()]).sum() / requests;
        double meanSquare = cells.stream()
                        .mapToDouble(cell -> cell.squares[cause.ordinal()])
                        .sum()
                / requests;
        return new Estimate(name, requests, mean, Math.sqrt(Math.max(0, meanSquare - mean * mean) / requests));
    }

    /** A day is judged by its median host, so that one bad host does not make a bad day. */
    private static Estimate ofMedianHost(String name, List<Cell> cells, Cause cause) {
        List<Estimate> hosts =
                cells.stream().map(cell -> pooled(name, List.of(cell), cause)).toList();
        return new Estimate(
                name,
                requests(cells),
                median(hosts, Estimate::mean),
                median(hosts, Estimate::error) / Math.sqrt(hosts.size()));
    }

    private static long requests(List<Cell> cells) {
        return cells.stream().mapToLong(Cell::requests).sum();
    }

    /** The lower one, where there are two. */
    private static <T> double median(List<T> items, ToDoubleFunction<T> value) {
        return items.stream().mapToDouble(value).sorted().toArray()[(items.size() - 1) / 2];
    }
}
