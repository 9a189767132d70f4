/** Latency by operation, and where its time went. Counts requests, never nested spans. Depends on the analysis. */
@NullMarked
package org.spanwake.engine.internal.summary;

import org.jspecify.annotations.NullMarked;
