/** The interfaces between trace formats and the rest of the engine. A source reads a format and feeds the sinks. */
@NullMarked
package org.spanwake.engine.internal.source;

import org.jspecify.annotations.NullMarked;
