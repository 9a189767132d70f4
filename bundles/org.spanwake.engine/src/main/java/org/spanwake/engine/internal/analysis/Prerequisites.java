package org.spanwake.engine.internal.analysis;

import java.util.List;
import java.util.Optional;
import org.spanwake.ctf.CtfTrace;
import org.spanwake.engine.internal.recording.HostTraces;
import org.spanwake.engine.internal.recording.HowToRecord;
import org.spanwake.engine.internal.recording.Need;
import org.spanwake.engine.internal.recording.Recording;
import org.spanwake.engine.internal.sync.SyncReader;

/** What a recording must have before any path can be computed. Looks at metadata alone. */
public final class Prerequisites {
    private Prerequisites() {}

    /** What is missing and how to record it, or nothing if the analysis can run. */
    public static Optional<String> missing(Recording recording) {
        List<HostTraces> hosts = recording.hosts();
        String place = recording.label() + ": ";
        if (hosts.isEmpty()) {
            String lack = recording.spanFiles().isEmpty()
                    ? "none of its traces is from LTTng. "
                    : "it has span files but no LTTng trace; 'spanwake summary' reads those alone. ";
            return Optional.of(place + lack + HowToRecord.SESSION);
        } else if (hosts.stream().flatMap(host -> host.user().stream()).anyMatch(SyncReader::hasBlkKinEvents)) {
            return Optional.empty();
        } else if (hosts.stream().allMatch(host -> host.kernel() == null)) {
            return Optional.of(place + "there is no kernel trace, so nothing says why a span waited."
                    + " Give the whole session folder, or record the kernel in the same session, as root:"
                    + HowToRecord.block(HowToRecord.KERNEL));
        } else if (hosts.stream().noneMatch(Prerequisites::hasSyncEvents)) {
            boolean anyUserTrace = hosts.stream().anyMatch(host -> !host.user().isEmpty());
            return Optional.of(
                    place + (anyUserTrace ? "the user-space trace has no sync events" : "there is no user-space trace")
                            + ", so nothing says which thread served which request."
                            + " Give the whole session folder, or record the client's sync events in the same session:"
                            + HowToRecord.block(HowToRecord.SYNC));
        } else if (hosts.stream().noneMatch(host -> hasSyncEvents(host) && host.kernel() != null)) {
            return Optional.of(place + "the kernel trace and the sync events are from different hosts or boots"
                    + " (their clocks differ). Record both in one session.");
        } else if (hosts.stream().noneMatch(host -> hasSyncEvents(host) && hasSwitches(host))) {
            return Optional.of(place + "the kernel trace has no sched_switch events. Record it with:"
                    + HowToRecord.block(HowToRecord.KERNEL));
        }
        return Optional.empty();
    }

    static boolean hasSyncEvents(HostTraces host) {
        return host.user().stream().anyMatch(SyncReader::hasSyncEvents);
    }

    private static boolean hasSwitches(HostTraces host) {
        CtfTrace kernel = host.kernel();
        return kernel != null && Need.metBy(kernel).contains(Need.SWITCHES);
    }
}
