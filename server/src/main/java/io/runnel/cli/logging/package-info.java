/** Logs on standard error: one line for each thing that happened, and little from libraries. */
@NullMarked
package io.runnel.cli.logging;

import org.jspecify.annotations.NullMarked;
