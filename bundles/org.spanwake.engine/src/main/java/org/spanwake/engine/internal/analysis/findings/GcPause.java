package org.spanwake.engine.internal.analysis.findings;

import java.util.stream.Stream;
import org.spanwake.engine.internal.analysis.summary.Summary;
import org.spanwake.engine.internal.graph.PauseKind;
import org.spanwake.engine.internal.path.Blame;
import org.spanwake.engine.internal.path.Delay;

/** Reports time in which a runtime held requests: in stop-the-world pauses, or in stalls for a concurrent collector. */
final class GcPause implements Rule {
    @Override
    public Stream<Finding> apply(Summary summary) {
        Impact impact = Impact.of(summary, "gc-pause", Delay.PAUSE);
        if (2 * impact.where(GcPause::isByGo).nanos() > impact.nanos()) {
            return inGo(impact);
        }
        boolean stalled = impact.isMostly(Blame::detail, PauseKind.STALL.description());
        return stalled ? stalls(impact) : safepoints(impact);
    }

    private static boolean isByGo(Blame blame) {
        return blame.detail().equals(PauseKind.GO_STOP.description())
                || blame.detail().equals(PauseKind.GO_ASSIST.description());
    }

    private static Stream<Finding> inGo(Impact impact) {
        String process = impact.list(Blame::culprit);
        if (impact.isMostly(Blame::detail, PauseKind.GO_STOP.description())) {
            return impact.report(
                    FindingThresholds.NOTABLE_STALL,
                    "Stop-the-world pauses held requests for " + impact.amount() + ".",
                    "Go's runtime had stopped the goroutines of " + process + "."
                            + impact.sentence(
                                    "The pause was", blame -> blame.site().pause())
                            + impact.sentence("Meanwhile the runtime", Impact::meanwhile),
                    "If it is for the collector, allocate less, or raise GOGC or GOMEMLIMIT. Otherwise call what"
                            + " stops the world less often, such as runtime.ReadMemStats or a profile of goroutines.");
        }
        return impact.report(
                FindingThresholds.NOTABLE_STALL,
                "Requests assisted the garbage collector for " + impact.amount() + impact.inFrame() + ".",
                "Go makes a goroutine that allocates do the collector's work, or wait for it. That was in " + process
                        + "." + impact.frames(),
                "Allocate less, or raise GOGC or GOMEMLIMIT. GODEBUG=gctrace=1 prints each collection's time in"
                        + " assists.");
    }

    private static Stream<Finding> stalls(Impact impact) {
        return impact.report(
                FindingThresholds.NOTABLE_STALL,
                "The garbage collector stalled requests for " + impact.amount() + ".",
                "Their threads waited for the concurrent collector of " + impact.list(Blame::culprit)
                        + ". That usually means that they allocate memory faster than it frees it."
                        + impact.sentence("Meanwhile the collector", Impact::meanwhile),
                "Confirm it with -Xlog:gc,gc+stats: ZGC logs allocation stalls, and Shenandoah pacing and failures to"
                        + " allocate. Allocate less, enlarge the heap, or give the collector more CPU time.");
    }

    private static Stream<Finding> safepoints(Impact impact) {
        String which = impact.sentence("The pause was", blame -> blame.site().pause());
        return impact.report(
                FindingThresholds.NOTABLE_STALL,
                "Stop-the-world pauses held requests for " + impact.amount() + ".",
                "Their threads waited at a safepoint for the VM Thread of " + impact.list(Blame::culprit)
                        + "." + (which.isEmpty() ? " That is usually a garbage collection." : which)
                        + impact.sentence("Meanwhile the runtime", Impact::meanwhile),
                (which.isEmpty()
                                ? "See which operation it was with -Xlog:safepoint,gc. Allocate"
                                : "If it is a collection, allocate")
                        + " less, enlarge the heap, or use a concurrent collector.");
    }
}
