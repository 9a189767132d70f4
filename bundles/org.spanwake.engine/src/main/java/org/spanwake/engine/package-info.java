/** The engine's public API. All that is below {@code internal} may change in any release. */
@NullMarked
package org.spanwake.engine;

import org.jspecify.annotations.NullMarked;
