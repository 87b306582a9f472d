/**
 * The rules: a pure function of a fleet's state and its next event. Live scaling, replay and
 * simulation all enter through {@link io.runnel.scaler.rules.Decider}. Nothing here may read a
 * clock, draw a random number or let the order of a hash table reach an output.
 */
@NullMarked
package io.runnel.scaler.rules;

import org.jspecify.annotations.NullMarked;
