/** Writes sync events to LTTng and to a ring. Depends only on the JDK, and is part of every emitter's jar. */
@NullMarked
package org.spanwake.emitter.internal;

import org.jspecify.annotations.NullMarked;
