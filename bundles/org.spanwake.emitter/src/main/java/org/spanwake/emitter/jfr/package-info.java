/**
 * Runs JDK Flight Recorder for {@code spanwake record}. It needs Java 14, so it is compiled apart from the rest and
 * loaded by name.
 */
@NullMarked
package org.spanwake.emitter.jfr;

import org.jspecify.annotations.NullMarked;
