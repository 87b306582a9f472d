/** Reads YAML and JSON as people save them, and says where each mistake is. */
@NullMarked
package io.runnel.actuator.yaml;

import org.jspecify.annotations.NullMarked;
