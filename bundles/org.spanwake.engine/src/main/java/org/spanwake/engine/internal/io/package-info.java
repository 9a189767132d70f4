/** Plumbing that several stages share: JSON, HTTP, progress reports, and errors that are worded for the user. */
@NullMarked
package org.spanwake.engine.internal.io;

import org.jspecify.annotations.NullMarked;
