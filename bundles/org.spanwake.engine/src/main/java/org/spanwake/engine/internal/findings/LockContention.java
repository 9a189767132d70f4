package org.spanwake.engine.internal.findings;

import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.spanwake.engine.internal.summary.Delay;
import org.spanwake.engine.internal.summary.Summary;

/** Requests waited for locks. */
final class LockContention implements Rule {
    @Override
    public Stream<Finding> apply(Summary summary) {
        Impact impact = Impact.of(summary, Delay.LOCK);
        String holders = impact.culprits(Delay.LOCK_HOLDER);
        // In a JVM each waiter has an address of its own, so a list of them would say nothing.
        String mainLock = summary.all().culprits(Delay.LOCK).entrySet().stream()
                .filter(lock -> 2 * lock.getValue() > impact.nanos())
                .map(lock -> " Most of the waiting is on " + lock.getKey() + ".")
                .collect(Collectors.joining());
        return impact.report(
                Impact.NOTABLE,
                "lock-contention",
                "Requests waited for locks for " + impact.amount() + ".",
                (holders.isEmpty() ? "The holders cannot be told." : "They waited behind " + holders + ".") + mainLock,
                "Do less while the lock is held, or split it. The"
                        + " path of an example shows what each holder was doing.");
    }
}
