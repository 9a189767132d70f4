/** Parses a metadata file, with one parser for each metadata language. Depends only on the {@code model} package. */
@NullMarked
package org.spanwake.ctf.metadata;

import org.jspecify.annotations.NullMarked;
