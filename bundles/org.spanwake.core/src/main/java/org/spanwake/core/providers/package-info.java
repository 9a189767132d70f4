/** Data providers over the analysis, which any Trace Compass front end can draw. Depends on the analysis module. */
@NullMarked
package org.spanwake.core.providers;

import org.jspecify.annotations.NullMarked;
