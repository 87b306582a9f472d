/** Starts the roles of one process, and is the only place where the three services meet. */
@NullMarked
package io.runnel.cli.run;

import org.jspecify.annotations.NullMarked;
