/** The Kafka broker that starts inside Runnel when no other is named. */
@NullMarked
package io.runnel.cli.broker;

import org.jspecify.annotations.NullMarked;
