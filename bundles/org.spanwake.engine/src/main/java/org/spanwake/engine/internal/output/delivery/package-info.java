/** Sends exports to servers in batches. */
@NullMarked
package org.spanwake.engine.internal.output.delivery;

import org.jspecify.annotations.NullMarked;
