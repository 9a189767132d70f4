/** A client for the servers that a user names. It knows nothing of what is sent. Depends on the recording package. */
@NullMarked
package org.spanwake.engine.internal.http;

import org.jspecify.annotations.NullMarked;
