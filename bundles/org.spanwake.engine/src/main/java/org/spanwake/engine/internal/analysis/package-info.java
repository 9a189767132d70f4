/** An analysed recording, and the check of whether it holds what the analysis needs. */
@NullMarked
package org.spanwake.engine.internal.analysis;

import org.jspecify.annotations.NullMarked;
