/** Checking an installation's files, and starting its processes. */
@NullMarked
package io.runnel.cli.install;

import org.jspecify.annotations.NullMarked;
