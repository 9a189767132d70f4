/** Turns virtual threads and goroutines into threads of the kernel's history, so that all inference works on them. */
@NullMarked
package org.spanwake.engine.internal.infer.userthreads;

import org.jspecify.annotations.NullMarked;
