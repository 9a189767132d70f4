/** The spans of a recording, their tree, and which span each thread works for. */
@NullMarked
package org.spanwake.engine.internal.model.spans;

import org.jspecify.annotations.NullMarked;
