/** Walks a span's critical path through the graph, gives each piece its cause, and adds pieces up. */
@NullMarked
package org.spanwake.engine.internal.path;

import org.jspecify.annotations.NullMarked;
