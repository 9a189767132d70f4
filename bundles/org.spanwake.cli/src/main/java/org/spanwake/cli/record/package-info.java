/** {@code spanwake record}: drives LTTng or tracefs, collects the rings, and samples limits. It analyses nothing. */
@NullMarked
package org.spanwake.cli.record;

import org.jspecify.annotations.NullMarked;
