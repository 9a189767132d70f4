/** The formats of {@code spanwake export}, for other tools. */
@NullMarked
package org.spanwake.engine.internal.output.traces;

import org.jspecify.annotations.NullMarked;
