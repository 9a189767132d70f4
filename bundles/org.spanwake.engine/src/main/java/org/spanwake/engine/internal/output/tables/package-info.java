/** The results of the subcommands as text, CSV and JSON. Column names are public: add some, but never change one. */
@NullMarked
package org.spanwake.engine.internal.output.tables;

import org.jspecify.annotations.NullMarked;
