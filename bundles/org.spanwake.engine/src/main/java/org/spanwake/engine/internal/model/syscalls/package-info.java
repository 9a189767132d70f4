/** System calls, with their arguments and files. */
@NullMarked
package org.spanwake.engine.internal.model.syscalls;

import org.jspecify.annotations.NullMarked;
