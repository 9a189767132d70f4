package org.spanwake.engine.internal.output.traces;

import java.util.List;
import java.util.function.IntPredicate;
import org.spanwake.engine.internal.analysis.Analysis;
import org.spanwake.engine.internal.io.Progress;

/**
 * What to export.
 *
 * @param wanted which spans; it must take whole traces
 * @param additions what makes further spans below the recorded ones, in the formats that hold spans
 * @param addedOnly whether to leave out the recorded spans there, for a server that already has them
 */
public record ExportJob(
        Analysis analysis, IntPredicate wanted, List<ChildSpans> additions, boolean addedOnly, Progress progress) {
    /** Spans with their waits. */
    public ExportJob(Analysis analysis, IntPredicate wanted, Progress progress) {
        this(analysis, wanted, List.of(new WaitSpans(analysis)), false, progress);
    }

    /** The roots of the wanted requests, by their start. */
    int[] requests() {
        return analysis.tree().requests().filter(wanted).toArray();
    }

    /** The wanted spans, by their start. */
    int[] spans() {
        return analysis.tree().inOrder().filter(wanted).toArray();
    }
}
