/**
 * Tells a thread that is held by a CPU limit from one that is preempted. The kernel has no event for throttling, so it
 * is inferred from idle CPUs and from the limit's period timer. Depends on the kernel's history.
 */
@NullMarked
package org.spanwake.engine.internal.limit;

import org.jspecify.annotations.NullMarked;
