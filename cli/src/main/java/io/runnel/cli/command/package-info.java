/** What all subcommands share: flags, output, failures, and the call to a running Runnel. */
@NullMarked
package io.runnel.cli.command;

import org.jspecify.annotations.NullMarked;
