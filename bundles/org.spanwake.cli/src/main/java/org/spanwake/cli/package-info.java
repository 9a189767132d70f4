/** The command line: arguments, streams and exit codes. Depends on the engine, which does the work. */
@NullMarked
package org.spanwake.cli;

import org.jspecify.annotations.NullMarked;
