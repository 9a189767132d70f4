/** Says in words what went wrong: one small rule for each kind of finding. Depends on the summary. */
@NullMarked
package org.spanwake.engine.internal.findings;

import org.jspecify.annotations.NullMarked;
