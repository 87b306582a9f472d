/**
 * A client for the Actions service, which runs scale sets. Start at {@link
 * io.runnel.github.scalesets.ScaleSets}.
 */
@NullMarked
package io.runnel.github.scalesets;

import org.jspecify.annotations.NullMarked;
