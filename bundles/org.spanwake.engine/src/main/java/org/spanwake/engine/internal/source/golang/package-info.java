/** Reads Go's execution traces. This is the only package that knows their format, or the names in Go's runtime. */
@NullMarked
package org.spanwake.engine.internal.source.golang;

import org.jspecify.annotations.NullMarked;
