/** Lists of numbers that can move from the heap to mapped files, and the file format that saves them by name. */
@NullMarked
package org.spanwake.engine.internal.store;

import org.jspecify.annotations.NullMarked;
