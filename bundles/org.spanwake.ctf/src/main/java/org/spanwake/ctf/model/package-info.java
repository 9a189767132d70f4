/** A trace's metadata as objects, the same for CTF 1.8 and CTF 2. Depends on no other package of Spanwake. */
@NullMarked
package org.spanwake.ctf.model;

import org.jspecify.annotations.NullMarked;
