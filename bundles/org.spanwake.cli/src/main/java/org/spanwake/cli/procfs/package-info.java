/** Reads what both the recorder and the rings need to know from procfs. Depends only on the JDK. */
@NullMarked
package org.spanwake.cli.procfs;

import org.jspecify.annotations.NullMarked;
