package org.spanwake.engine.internal.findings;

import java.util.stream.Stream;
import org.spanwake.engine.internal.summary.Summary;

/** Looks for one kind of finding. To add one, implement this and list it in {@link Findings}. */
interface Rule {
    Stream<Finding> apply(Summary summary);
}
