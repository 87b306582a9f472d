/** Trying Runnel out, with stand-ins for GitHub and a cluster. */
@NullMarked
package io.runnel.cli.demo;

import org.jspecify.annotations.NullMarked;
