/** Reads the stacks in files of the JDK Flight Recorder, and finds the process and the time that they are of. */
@NullMarked
package org.spanwake.engine.internal.source.jfr;

import org.jspecify.annotations.NullMarked;
