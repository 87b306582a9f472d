/** The admin port: health, metrics and the API. */
@NullMarked
package io.runnel.cli.admin;

import org.jspecify.annotations.NullMarked;
