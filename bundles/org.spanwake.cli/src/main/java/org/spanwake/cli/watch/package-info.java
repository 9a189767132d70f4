/**
 * {@code spanwake watch}: analyses the chunks of a running recording in overlapping windows, and reports each window.
 * It uses the recorder, and the engine's pipeline and results.
 */
@NullMarked
package org.spanwake.cli.watch;

import org.jspecify.annotations.NullMarked;
