/**
 * Compiles field classes into small programs, once for each event class, and runs them over packet bytes. Depends on
 * the model alone.
 */
@NullMarked
package org.spanwake.ctf.decode;

import org.jspecify.annotations.NullMarked;
