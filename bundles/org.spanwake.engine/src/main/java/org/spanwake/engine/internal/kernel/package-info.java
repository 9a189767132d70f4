/**
 * One pass over a host's kernel trace, which leaves a {@link org.spanwake.engine.internal.kernel.KernelHistory}: what
 * each thread did and what ended each of its waits. Knows nothing of spans. Depends on the recording.
 */
@NullMarked
package org.spanwake.engine.internal.kernel;

import org.jspecify.annotations.NullMarked;
