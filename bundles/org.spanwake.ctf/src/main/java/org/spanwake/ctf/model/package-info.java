/** What a trace's metadata says, whichever language it was written in. Depends on nothing else of ours. */
@NullMarked
package org.spanwake.ctf.model;

import org.jspecify.annotations.NullMarked;
