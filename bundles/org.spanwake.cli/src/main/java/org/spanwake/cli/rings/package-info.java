/**
 * Finds the emitters' rings, drains them, and writes their sync events as a user-space trace. A ring is untrusted
 * input. Depends on the CTF writer and on procfs, and knows no kernel tracer.
 */
@NullMarked
package org.spanwake.cli.rings;

import org.jspecify.annotations.NullMarked;
