package org.spanwake.spark;

import static org.junit.jupiter.api.Assertions.assertEquals;

import java.util.ArrayList;
import java.util.List;
import java.util.function.ToDoubleBiFunction;
import org.junit.jupiter.api.Test;
import org.spanwake.engine.internal.path.Cause;

/** Each host has 20 requests a day, which compute for 100 ns. */
class OutliersTest {
    private static final int REQUESTS = 20;

    /** In each cell, {@code waiting} of the requests share the waits for a lock, which have the given mean over all. */
    private static List<String> outliers(
            int hosts, int days, int waiting, ToDoubleBiFunction<Integer, Integer> meanWait) {
        List<Outliers.Cell> cells = new ArrayList<>();
        for (int host = 0; host < hosts; host++) {
            for (int day = 0; day < days; day++) {
                double[] sums = new double[Cause.ALL.size()];
                double[] squares = new double[Cause.ALL.size()];
                sums[Cause.CPU.ordinal()] = REQUESTS * 100;
                squares[Cause.CPU.ordinal()] = REQUESTS * 100 * 100;
                sums[Cause.LOCK.ordinal()] = REQUESTS * meanWait.applyAsDouble(host, day);
                squares[Cause.LOCK.ordinal()] = Math.pow(sums[Cause.LOCK.ordinal()], 2) / waiting;
                cells.add(new Outliers.Cell("h" + host, "d" + day, REQUESTS, sums, squares));
            }
        }
        return Outliers.of(cells).stream()
                .map(one -> one.name() + " " + one.cause() + " " + Math.round(one.mean()))
                .toList();
    }

    @Test
    void aHostThatIsBadOnOneDayIsNamedAndThatDayIsNot() {
        assertEquals(List.of("h2 LOCK 100"), outliers(5, 4, REQUESTS, (host, day) -> host == 2 && day == 1 ? 400 : 0));
    }

    @Test
    void aDayThatIsBadOnAllHostsIsNamedAndNoHostIs() {
        assertEquals(List.of("d1 LOCK 400"), outliers(5, 4, REQUESTS, (host, day) -> day == 1 ? 400 : 0));
    }

    @Test
    void aSmallExcessIsNotNamed() {
        assertEquals(List.of(), outliers(5, 4, REQUESTS, (host, day) -> host == 2 ? 20 : 0));
    }

    @Test
    void theWorstOfHostsThatAllDifferIsNotNamed() {
        assertEquals(List.of(), outliers(9, 1, REQUESTS, (host, day) -> 100 * host));
    }

    @Test
    void oneStalledRequestDoesNotMakeABadHost() {
        assertEquals(List.of(), outliers(5, 1, 1, (host, day) -> host == 2 ? 400 : 0));
    }

    @Test
    void ofTwoHostsNeitherIsTheOddOne() {
        assertEquals(List.of(), outliers(2, 1, REQUESTS, (host, day) -> 400 * host));
    }
}
