/**
 * GitHub, clusters and time as models around the real rules and the real actuator. The same inputs
 * and seed give the same run. {@link io.runnel.audit.simulation.WhatIf} plays a workload on them,
 * and the tests play faults.
 */
@NullMarked
package io.runnel.audit.simulation;

import org.jspecify.annotations.NullMarked;
