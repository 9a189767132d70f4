/**
 * Builds the merged graph, by deciding what each wait was for. {@link org.spanwake.engine.internal.waits.LaneBuilder}
 * lists the resolvers that are asked, in order. Depends on the graph and on the network's conversations.
 */
@NullMarked
package org.spanwake.engine.internal.waits;

import org.jspecify.annotations.NullMarked;
