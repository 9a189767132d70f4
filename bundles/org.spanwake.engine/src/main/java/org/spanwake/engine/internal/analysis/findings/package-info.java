/** Says in words what made requests slow, with one rule for each kind of finding. */
@NullMarked
package org.spanwake.engine.internal.analysis.findings;

import org.jspecify.annotations.NullMarked;
