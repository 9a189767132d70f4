/**
 * The {@code -javaagent}, which adds the emitters to an application that does not know of them. Its jar has all our
 * classes under other names, so that they never shadow an application's own copy.
 */
@NullMarked
package org.spanwake.emitter.agent;

import org.jspecify.annotations.NullMarked;
