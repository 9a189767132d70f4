/**
 * Reads Jaeger, OTLP and Zipkin spans from files and servers, joins them to the recorded ones, and infers the paths of
 * those that no kernel trace explains. Depends on sync and http.
 */
@NullMarked
package org.spanwake.engine.internal.spanfile;

import org.jspecify.annotations.NullMarked;
