/** How figures and text from a trace are written for people. Depends on nothing else of ours. */
@NullMarked
package org.spanwake.engine.internal.text;

import org.jspecify.annotations.NullMarked;
