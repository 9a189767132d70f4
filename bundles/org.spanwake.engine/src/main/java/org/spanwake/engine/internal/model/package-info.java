/** What is known of a recording as a whole, whatever its format: what it holds, what it lacks, and its clocks. */
@NullMarked
package org.spanwake.engine.internal.model;

import org.jspecify.annotations.NullMarked;
