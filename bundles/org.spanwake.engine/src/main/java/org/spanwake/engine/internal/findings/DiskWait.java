package org.spanwake.engine.internal.findings;

import java.util.stream.Stream;
import org.spanwake.engine.internal.summary.Delay;
import org.spanwake.engine.internal.summary.Summary;

/** Requests waited for block devices. */
final class DiskWait implements Rule {
    @Override
    public Stream<Finding> apply(Summary summary) {
        Impact impact = Impact.of(summary, Delay.DISK);
        String ahead = impact.culprits(Delay.DISK_QUEUE);
        String device =
                summary.all().culprits(Delay.DISK).keySet().stream().findFirst().orElse("");
        return impact.report(
                Impact.NOTABLE,
                "disk-wait",
                "Requests waited for " + (device.isEmpty() ? "a disk" : "disk, mostly " + device + ",") + " for "
                        + impact.amount() + ".",
                ahead.isEmpty()
                        ? "No other thread's I/O was seen ahead of theirs."
                        : "Ahead of them in the device's queue was I/O of " + ahead + ".",
                "Sync less often or in batches, limit or move background I/O, or use a faster device."
                        + " 'spanwake summary --syscalls' looks for wasteful I/O and names its files.");
    }
}
