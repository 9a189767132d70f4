/** Says in words what made requests slow, with one rule for each kind of finding, and what a recording lacks. */
@NullMarked
package org.spanwake.engine.internal.analysis.findings;

import org.jspecify.annotations.NullMarked;
