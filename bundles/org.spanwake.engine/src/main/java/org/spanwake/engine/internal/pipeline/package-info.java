/** Runs the stages in order and keeps their results in an index. {@code Pipeline} is the entry for all front ends. */
@NullMarked
package org.spanwake.engine.internal.pipeline;

import org.jspecify.annotations.NullMarked;
