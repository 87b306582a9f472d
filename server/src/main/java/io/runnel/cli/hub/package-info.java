/** Both ends of the hub, over which a cluster joins with a URL and a token. */
@NullMarked
package io.runnel.cli.hub;

import org.jspecify.annotations.NullMarked;
