/** Writes durations, sizes and text from a trace for people to read. */
@NullMarked
package org.spanwake.engine.internal.text;

import org.jspecify.annotations.NullMarked;
