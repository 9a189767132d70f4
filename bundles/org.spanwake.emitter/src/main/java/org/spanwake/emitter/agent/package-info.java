/**
 * The {@code -javaagent}, which adds the emitters to an unmodified application. Its jar has all our classes relocated
 * to other packages, so that they never shadow an application's own copy.
 */
@NullMarked
package org.spanwake.emitter.agent;

import org.jspecify.annotations.NullMarked;
