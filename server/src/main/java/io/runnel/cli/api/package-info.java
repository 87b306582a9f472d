/** What the admin API answers and {@code --json} prints. Fields are added, and never renamed. */
@NullMarked
package io.runnel.cli.api;

import org.jspecify.annotations.NullMarked;
