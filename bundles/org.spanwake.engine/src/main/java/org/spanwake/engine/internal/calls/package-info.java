/**
 * System calls as records, from a further pass over the kernel traces that runs only on request; and what is made of
 * them: totals, each span's calls, and patterns of I/O. Depends on an analysis for threads, spans, clocks and paths.
 */
@NullMarked
package org.spanwake.engine.internal.calls;

import org.jspecify.annotations.NullMarked;
