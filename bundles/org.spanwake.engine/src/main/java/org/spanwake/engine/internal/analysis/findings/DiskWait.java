package org.spanwake.engine.internal.analysis.findings;

import java.util.stream.Stream;
import org.spanwake.engine.internal.analysis.summary.Summary;
import org.spanwake.engine.internal.path.Blame;
import org.spanwake.engine.internal.path.Delay;

/** Reports requests that waited for block devices. */
final class DiskWait implements Rule {
    @Override
    public Stream<Finding> apply(Summary summary) {
        Impact impact = Impact.of(summary, "disk-wait", Delay.DISK);
        String ahead = impact.list(Blame::detail);
        String device = impact.main(Blame::culprit);
        return impact.report(
                FindingThresholds.NOTABLE,
                impact.waited(
                        device.isEmpty()
                                ? "for a disk" + impact.inFrame()
                                : "for disk" + impact.inFrame() + ", mostly " + device),
                (ahead.isEmpty()
                                ? "No other thread's I/O was seen ahead of theirs."
                                : "Ahead of them in the device's queue was I/O of " + ahead + ".")
                        + impact.frames(),
                "Sync less often or in batches, limit or move background I/O, or use a faster device."
                        + " 'spanwake summary --syscalls' looks for wasteful I/O and names its files.");
    }
}
