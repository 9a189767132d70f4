package org.spanwake.engine.internal.output.traces;

import java.util.List;
import java.util.function.IntPredicate;
import org.spanwake.engine.internal.analysis.Analysis;
import org.spanwake.engine.internal.io.Progress;

/**
 * Says what an export is to contain.
 *
 * @param wanted selects the spans; with any span, it must accept all below it
 * @param additions the sources of extra spans below the recorded ones, in the formats that hold spans
 * @param addedOnly whether to leave out the recorded spans in those formats, for a server that already has them
 */
public record ExportJob(
        Analysis analysis, IntPredicate wanted, List<ChildSpans> additions, boolean addedOnly, Progress progress) {
    /** A job that exports spans with their waits added below them. */
    public ExportJob(Analysis analysis, IntPredicate wanted, Progress progress) {
        this(analysis, wanted, List.of(new WaitSpans(analysis)), false, progress);
    }

    /** The roots of the wanted requests, by their start. */
    int[] requests() {
        return analysis.tree().tops(wanted).toArray();
    }

    /** The wanted spans, by their start. */
    int[] spans() {
        return analysis.tree().inOrder().filter(wanted).toArray();
    }
}
