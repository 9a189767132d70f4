/** Fills the merged graph by deciding what each wait was for. {@code LaneBuilder} lists the resolvers in order. */
@NullMarked
package org.spanwake.engine.internal.infer.waits;

import org.jspecify.annotations.NullMarked;
