/**
 * Reads CTF 1.8 and CTF 2 traces: open a {@link org.spanwake.ctf.CtfTrace}, say in a {@link org.spanwake.ctf.Selection}
 * which events and fields are wanted, and run an {@link org.spanwake.ctf.EventReader}. {@link
 * org.spanwake.ctf.CtfWriter} writes CTF 1.8. Knows nothing of kernels or spans. Internal to Spanwake.
 */
@NullMarked
package org.spanwake.ctf;

import org.jspecify.annotations.NullMarked;
