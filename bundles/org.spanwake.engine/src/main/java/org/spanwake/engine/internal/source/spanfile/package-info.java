/** Reads Jaeger, OTLP and Zipkin spans from files and from a Jaeger server. */
@NullMarked
package org.spanwake.engine.internal.source.spanfile;

import org.jspecify.annotations.NullMarked;
