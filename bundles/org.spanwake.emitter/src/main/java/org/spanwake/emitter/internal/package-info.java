/** The sync format and the way to LTTng's tracepoint. Depends on the JDK alone, and is part of every emitter's jar. */
@NullMarked
package org.spanwake.emitter.internal;

import org.jspecify.annotations.NullMarked;
