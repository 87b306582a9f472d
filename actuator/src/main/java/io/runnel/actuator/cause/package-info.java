/** Finds out why pods do not start, and puts it in words. */
@NullMarked
package io.runnel.actuator.cause;

import org.jspecify.annotations.NullMarked;
