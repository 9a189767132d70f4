/** The code that threads ran and waited in, whatever the language and whatever recorded it. */
@NullMarked
package org.spanwake.engine.internal.model.stacks;

import org.jspecify.annotations.NullMarked;
