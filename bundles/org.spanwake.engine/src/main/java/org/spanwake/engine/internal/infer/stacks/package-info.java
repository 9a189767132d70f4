/** Decides which time of a thread each recorded stack speaks for. */
@NullMarked
package org.spanwake.engine.internal.infer.stacks;

import org.jspecify.annotations.NullMarked;
