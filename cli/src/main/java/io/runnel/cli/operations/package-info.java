/** Looking at a running Runnel, and draining its pools. */
@NullMarked
package io.runnel.cli.operations;

import org.jspecify.annotations.NullMarked;
