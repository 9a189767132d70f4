/** Containers of primitives that the other packages store their results in. Depends on nothing else of ours. */
@NullMarked
package org.spanwake.engine.internal.column;

import org.jspecify.annotations.NullMarked;
