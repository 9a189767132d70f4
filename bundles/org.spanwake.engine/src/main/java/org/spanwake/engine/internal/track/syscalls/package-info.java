/** Joins entries and exits into system calls, and follows which file each descriptor refers to. */
@NullMarked
package org.spanwake.engine.internal.track.syscalls;

import org.jspecify.annotations.NullMarked;
