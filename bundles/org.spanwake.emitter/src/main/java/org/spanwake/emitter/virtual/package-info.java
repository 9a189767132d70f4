/**
 * Instruments the JDK's virtual threads. It needs Java 21, so it is compiled apart from the rest and loaded by name.
 */
@NullMarked
package org.spanwake.emitter.virtual;

import org.jspecify.annotations.NullMarked;
