/** {@code spanwake record}: drives the {@code lttng} command, and samples CPU limits. Analyses nothing itself. */
@NullMarked
package org.spanwake.cli.record;

import org.jspecify.annotations.NullMarked;
