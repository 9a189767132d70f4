package org.spanwake.engine.internal.analysis.findings;

import java.util.function.ToLongFunction;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.spanwake.engine.internal.analysis.summary.GroupTotals;
import org.spanwake.engine.internal.analysis.summary.Operation;
import org.spanwake.engine.internal.analysis.summary.Summary;
import org.spanwake.engine.internal.path.Delay;
import org.spanwake.engine.internal.store.IntColumn;
import org.spanwake.engine.internal.text.Words;

/** Reports an operation whose slow requests spend their extra time computing. */
final class CpuBound implements Rule {

    @Override
    public Stream<Finding> apply(Summary summary) {
        Impact cpu = Impact.of(summary, "cpu-bound", Delay.CPU);
        return cpu.operations().filter(operation -> isBound(cpu, operation)).map(operation -> finding(cpu, operation));
    }

    private static boolean isBound(Impact cpu, Operation operation) {
        GroupTotals slow = operation.outliers();
        long latency = slow.mean();
        return slow.requests() >= FindingThresholds.MIN_SLOW
                && latency >= FindingThresholds.CPU_BOUND_RATIO * others(operation, GroupTotals::nanos)
                && slow.meanPerRequest(cpu.in(slow)) - others(operation, cpu::in)
                        >= FindingThresholds.CPU_BOUND_SHARE * (latency - others(operation, GroupTotals::nanos))
                && cpu.in(slow) >= FindingThresholds.NOTABLE * operation.all().nanos();
    }

    /** The mean of the requests that are no outliers. */
    private static long others(Operation operation, ToLongFunction<GroupTotals> amount) {
        return (amount.applyAsLong(operation.all()) - amount.applyAsLong(operation.outliers()))
                / (operation.all().requests() - operation.outliers().requests());
    }

    private static Finding finding(Impact cpu, Operation operation) {
        Summary summary = cpu.summary();
        GroupTotals slow = operation.outliers();
        double share = Words.share(cpu.in(slow), summary.all().nanos());
        double tail = Words.share(cpu.in(operation.slow()), summary.slow().nanos());
        long slowCpu = slow.meanPerRequest(cpu.in(slow));
        long usualCpu = others(operation, cpu::in);
        boolean isUnusual = slowCpu - usualCpu >= FindingThresholds.ORDINARY
                || (share >= FindingThresholds.DOMINANT && slowCpu >= FindingThresholds.ORDINARY_RATIO * usualCpu);
        IntColumn requests = operation.requests();
        HotMethods methods =
                summary.analysis().stacks().isEmpty() ? null : new HotMethods(summary.analysis(), operation);
        return new Finding(
                cpu.id(),
                isUnusual ? Finding.Severity.of(share, tail) : Finding.Severity.INFO,
                "Slow requests for " + operation.name() + " computed for " + Words.duration(cpu.in(slow)) + " ("
                        + Words.percent(share) + " of all request time)" + (methods == null ? "" : methods.clause())
                        + ".",
                "The " + Words.count(slow.requests(), "request") + " of " + operation.label() + " that took "
                        + Words.duration(operation.outlierThreshold()) + " or more were on a CPU for "
                        + Words.duration(slowCpu) + " each, and the others for "
                        + Words.duration(usualCpu) + ". That is most of the difference between them."
                        + (methods == null ? "" : methods.sentences()),
                (methods == null || methods.isEmpty()
                                ? "Profile the code that the examples ran"
                                : "Make that code cheaper or call it less. See what it calls in the flame graph")
                        + ", or compare " + (methods == null || methods.isEmpty() ? "their" : "the examples'")
                        + " inputs with those of fast requests. More CPUs will not make one request faster.",
                cpu.in(slow),
                tail,
                IntStream.rangeClosed(1, Math.min(Impact.NAMED, (int) slow.requests()))
                        .mapToObj(i -> requests.get(requests.size() - i))
                        .toList());
    }
}
