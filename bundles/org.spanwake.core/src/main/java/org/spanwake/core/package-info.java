/** Runs the engine as a Trace Compass analysis. Depends on the engine and on Trace Compass's core, never on SWT. */
@NullMarked
package org.spanwake.core;

import org.jspecify.annotations.NullMarked;
