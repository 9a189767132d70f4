/** Turns a host's kernel events into the history of each thread. */
@NullMarked
package org.spanwake.engine.internal.track.kernel;

import org.jspecify.annotations.NullMarked;
