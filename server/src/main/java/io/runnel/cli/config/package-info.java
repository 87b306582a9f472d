/** The configuration file, and the fleet that ARC's variables and flags stand for. */
@NullMarked
package io.runnel.cli.config;

import org.jspecify.annotations.NullMarked;
