package org.spanwake.engine.internal.analysis.findings;

import java.util.stream.Stream;
import org.spanwake.engine.internal.analysis.summary.Summary;

/** Looks for one kind of finding. To add one, implement this and list it in {@link Findings}. */
interface Rule {
    Stream<Finding> apply(Summary summary);
}
