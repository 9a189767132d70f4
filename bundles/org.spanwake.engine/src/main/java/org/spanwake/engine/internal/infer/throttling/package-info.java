/** Tells a thread that a CPU limit holds back from one that is preempted. The kernel has no event for this. */
@NullMarked
package org.spanwake.engine.internal.infer.throttling;

import org.jspecify.annotations.NullMarked;
