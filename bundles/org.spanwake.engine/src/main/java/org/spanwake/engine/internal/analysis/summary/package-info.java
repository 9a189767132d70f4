/** The latency of each operation and where its time went. It counts requests, never the spans inside them. */
@NullMarked
package org.spanwake.engine.internal.analysis.summary;

import org.jspecify.annotations.NullMarked;
