/** Tells which causes of latency changed between two recordings, beyond noise. Depends on the summary. */
@NullMarked
package org.spanwake.engine.internal.compare;

import org.jspecify.annotations.NullMarked;
