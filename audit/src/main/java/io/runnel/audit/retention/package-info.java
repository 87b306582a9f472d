/** Closes the parts of an archive, and lets go of what no longer has to be kept. */
@NullMarked
package io.runnel.audit.retention;

import org.jspecify.annotations.NullMarked;
