/**
 * Compiles field classes into small programs, once for each event class, and runs them over packet bytes. Depends only
 * on the {@code model} package.
 */
@NullMarked
package org.spanwake.ctf.decode;

import org.jspecify.annotations.NullMarked;
