/**
 * Keeps an analysis and its summary on disk, so that a recording is read only once. May use all up to {@code summary}.
 */
@NullMarked
package org.spanwake.engine.internal.index;

import org.jspecify.annotations.NullMarked;
