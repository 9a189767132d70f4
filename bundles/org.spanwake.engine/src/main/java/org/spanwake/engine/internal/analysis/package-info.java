/** An analysed recording. */
@NullMarked
package org.spanwake.engine.internal.analysis;

import org.jspecify.annotations.NullMarked;
