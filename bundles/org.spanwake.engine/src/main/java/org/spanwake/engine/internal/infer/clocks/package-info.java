/** Puts several hosts on one clock, by the packets and spans that pass between them. */
@NullMarked
package org.spanwake.engine.internal.infer.clocks;

import org.jspecify.annotations.NullMarked;
