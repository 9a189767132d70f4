/** The perspective and the commands. Depends on the core bundle and on the workbench. */
@NullMarked
package org.spanwake.ui;

import org.jspecify.annotations.NullMarked;
