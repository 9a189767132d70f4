/** Finds the user's Trace Compass, and installs the plugin in it or starts it with the plugin. */
@NullMarked
package org.spanwake.cli.workbench;

import org.jspecify.annotations.NullMarked;
