/** What the analysis of one window of a long recording hands on to that of the next. It uses only the model. */
@NullMarked
package org.spanwake.engine.internal.model.carryover;

import org.jspecify.annotations.NullMarked;
