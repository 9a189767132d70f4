/** Finds the traces and span files in the folders and archives that a user names. */
@NullMarked
package org.spanwake.engine.internal.source.folders;

import org.jspecify.annotations.NullMarked;
