package org.spanwake.engine.internal.findings;

import java.util.stream.Stream;
import org.spanwake.engine.internal.summary.Delay;
import org.spanwake.engine.internal.summary.Summary;

/** Requests waited for locks. */
final class LockContention implements Rule {
    @Override
    public Stream<Finding> apply(Summary summary) {
        Impact impact = Impact.of(summary, Delay.LOCK);
        String holders = impact.culprits(Delay.LOCK_HOLDER);
        return impact.report(
                Impact.NOTABLE,
                "lock-contention",
                "Requests waited for locks for " + impact.amount() + ".",
                (holders.isEmpty() ? "The holders cannot be told." : "They waited behind " + holders + ".")
                        + " The waits were on " + impact.culprits(Delay.LOCK) + ".",
                "Do less while the lock is held, or split it. The"
                        + " path of an example shows what each holder was doing.");
    }
}
