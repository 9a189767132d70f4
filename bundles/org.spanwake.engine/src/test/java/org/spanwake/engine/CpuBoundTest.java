package org.spanwake.engine;

import static org.junit.jupiter.api.Assertions.assertEquals;

import java.io.IOException;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.spanwake.engine.internal.analysis.findings.Findings;
import org.spanwake.engine.internal.analysis.summary.Summarizer;
import org.spanwake.engine.internal.io.Progress;

/** Twenty requests compute for 10 ms, and every tenth takes longer. */
class CpuBoundTest extends Scenario {
    private final Lab lab = new Lab().threads("a").run(1, 0, 1);

    private List<String> findings(double extra, boolean sleeps) throws IOException {
        for (int i = 1; i <= 20; i++) {
            double end = 1000 * i + 10 + (i % 10 == 0 ? extra : 0);
            lab.start(1000 * i, 0, i, "render").end(end, 0, i);
            if (sleeps && i % 10 == 0) {
                lab.sleep(1000 * i + 5, 0).timerWakes(end - 5, 0, 1).run(end - 5, 0, 1);
            }
        }
        analyze(lab);
        return Findings.of(Summarizer.summarize(analysis, Progress.NONE)).stream()
                .map(finding -> finding.id() + " " + finding.severity() + " " + finding.timeLost() / Lab.MS)
                .toList();
    }

    @Test
    void slowRequestsThatComputeAreCpuBound() throws IOException {
        assertEquals(List.of("cpu-bound CRITICAL 1020"), findings(500, false));
    }

    @Test
    void slowRequestsThatSleepAreNot() throws IOException {
        assertEquals(List.of(), findings(500, true));
    }

    @Test
    void requestsThatAllComputeAlikeAreNot() throws IOException {
        assertEquals(List.of(), findings(2, false));
    }
}
