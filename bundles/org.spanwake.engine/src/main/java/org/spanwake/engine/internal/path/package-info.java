/** Recovers any span's critical path from the merged graph, and answers the reverse question. Depends on the graph. */
@NullMarked
package org.spanwake.engine.internal.path;

import org.jspecify.annotations.NullMarked;
