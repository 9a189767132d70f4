package org.spanwake.engine.internal.findings;

import java.util.function.ToLongFunction;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.spanwake.engine.internal.column.IntColumn;
import org.spanwake.engine.internal.path.Delay;
import org.spanwake.engine.internal.summary.Operation;
import org.spanwake.engine.internal.summary.Summary;
import org.spanwake.engine.internal.summary.Tally;
import org.spanwake.engine.internal.text.Words;

/** An operation's slow requests spend their extra time computing. */
final class CpuBound implements Rule {
    /** How many times as long as the others the slow requests must take. */
    private static final double LEAST_RATIO = 3;

    /** The share of that extra time which must be their own CPU's. */
    private static final double MOSTLY = 0.5;

    @Override
    public Stream<Finding> apply(Summary summary) {
        Impact cpu = Impact.of(summary, Delay.CPU);
        return cpu.operations().filter(operation -> isBound(cpu, operation)).map(operation -> finding(cpu, operation));
    }

    private static boolean isBound(Impact cpu, Operation operation) {
        Tally slow = operation.outliers();
        long latency = slow.each(slow.nanos());
        return slow.requests() >= Impact.MIN_SLOW
                && latency >= LEAST_RATIO * others(operation, Tally::nanos)
                && slow.each(cpu.in(slow)) - others(operation, cpu::in)
                        >= MOSTLY * (latency - others(operation, Tally::nanos))
                && cpu.in(slow) >= Impact.NOTABLE * operation.all().nanos();
    }

    /** The mean of the requests that are no outliers. */
    private static long others(Operation operation, ToLongFunction<Tally> amount) {
        return (amount.applyAsLong(operation.all()) - amount.applyAsLong(operation.outliers()))
                / (operation.all().requests() - operation.outliers().requests());
    }

    private static Finding finding(Impact cpu, Operation operation) {
        Summary summary = cpu.summary();
        Tally slow = operation.outliers();
        double share = Words.share(cpu.in(slow), summary.all().nanos());
        double tail = Words.share(cpu.in(operation.slow()), summary.slow().nanos());
        IntColumn requests = operation.requests();
        return new Finding(
                Delay.CPU.finding(),
                slow.each(cpu.in(slow)) - others(operation, cpu::in) < Impact.ORDINARY
                        ? Finding.Severity.INFO
                        : Finding.Severity.of(share, tail),
                "Slow requests for " + operation.name() + " computed for " + Words.duration(cpu.in(slow)) + " ("
                        + Words.percent(share) + " of all request time).",
                "The " + Words.count(slow.requests(), "request") + " of " + operation.label() + " that took "
                        + Words.duration(operation.outlierThreshold()) + " or more were on a CPU for "
                        + Words.duration(slow.each(cpu.in(slow))) + " each, and the others for "
                        + Words.duration(others(operation, cpu::in)) + ". That is most of the difference between them.",
                "Profile the code that the examples ran, or compare their inputs with those of fast requests. More CPUs"
                        + " will not make one request faster.",
                cpu.in(slow),
                tail,
                IntStream.rangeClosed(1, Math.min(Impact.NAMED, (int) slow.requests()))
                        .mapToObj(i -> requests.get(requests.size() - i))
                        .toList());
    }
}
