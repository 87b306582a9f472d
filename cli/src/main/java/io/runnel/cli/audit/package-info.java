/** Explaining, exporting, replaying and simulating what the log holds. */
@NullMarked
package io.runnel.cli.audit;

import org.jspecify.annotations.NullMarked;
