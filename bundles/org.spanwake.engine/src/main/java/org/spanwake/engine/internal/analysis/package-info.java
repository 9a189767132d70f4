/** Runs the stages from a recording to its merged graph, and says whether a recording is fit for them. */
@NullMarked
package org.spanwake.engine.internal.analysis;

import org.jspecify.annotations.NullMarked;
