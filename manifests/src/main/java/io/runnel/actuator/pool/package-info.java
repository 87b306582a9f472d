/** Translates manifests, from files or from a cluster, into pools. It calls nothing outside. */
@NullMarked
package io.runnel.actuator.pool;

import org.jspecify.annotations.NullMarked;
