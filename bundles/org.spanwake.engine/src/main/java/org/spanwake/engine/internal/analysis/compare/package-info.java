/** Tells which causes of latency changed between two recordings by more than chance. */
@NullMarked
package org.spanwake.engine.internal.analysis.compare;

import org.jspecify.annotations.NullMarked;
