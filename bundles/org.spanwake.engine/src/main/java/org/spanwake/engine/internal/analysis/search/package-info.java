/** Finds the requests that match what a user typed. It uses the spans and the table of requests, and walks no path. */
@NullMarked
package org.spanwake.engine.internal.analysis.search;

import org.jspecify.annotations.NullMarked;
