/** The thresholds and the known names that all inference uses. */
@NullMarked
package org.spanwake.engine.internal.infer;

import org.jspecify.annotations.NullMarked;
