/** Sync events from jaeger-client-java. {@link org.spanwake.emitter.jaeger.JaegerEmitter} is the entry point. */
@NullMarked
package org.spanwake.emitter.jaeger;

import org.jspecify.annotations.NullMarked;
