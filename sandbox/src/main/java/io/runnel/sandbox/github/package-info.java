/**
 * A stand-in for GitHub: its REST API, its webhooks, its scale sets, and the way it gives jobs to
 * runners. Start at {@link io.runnel.sandbox.github.StandInGitHub}.
 */
@NullMarked
package io.runnel.sandbox.github;

import org.jspecify.annotations.NullMarked;
