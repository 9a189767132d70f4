/**
 * Writes results as text, CSV and JSON. The names of columns and properties are public: add to them, but never rename
 * or remove one. Depends on all that precedes it.
 */
@NullMarked
package org.spanwake.engine.internal.export;

import org.jspecify.annotations.NullMarked;
