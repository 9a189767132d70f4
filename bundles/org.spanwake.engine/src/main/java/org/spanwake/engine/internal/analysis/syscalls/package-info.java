/** Totals of system calls, and wasteful patterns of I/O. They take a further pass over the kernel trace. */
@NullMarked
package org.spanwake.engine.internal.analysis.syscalls;

import org.jspecify.annotations.NullMarked;
