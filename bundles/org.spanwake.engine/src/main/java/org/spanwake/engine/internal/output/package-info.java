/** What all outputs share: typed tables with their writers, pages of text, colours, and safe writing of files. */
@NullMarked
package org.spanwake.engine.internal.output;

import org.jspecify.annotations.NullMarked;
