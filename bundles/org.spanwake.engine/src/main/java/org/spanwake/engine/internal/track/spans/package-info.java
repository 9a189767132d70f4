/** Turns span events into spans, finds the thread of each, and joins them with the spans of files. */
@NullMarked
package org.spanwake.engine.internal.track.spans;

import org.jspecify.annotations.NullMarked;
