/** The summary as one HTML page. */
@NullMarked
package org.spanwake.engine.internal.output.report;

import org.jspecify.annotations.NullMarked;
