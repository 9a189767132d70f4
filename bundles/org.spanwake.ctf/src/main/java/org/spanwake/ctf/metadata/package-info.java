/** Parsers that turn a metadata file into the model, one for each metadata language. Depends on the model alone. */
@NullMarked
package org.spanwake.ctf.metadata;

import org.jspecify.annotations.NullMarked;
