package io.runnel.cli.api;

import io.runnel.schemas.Internal;
import java.util.List;

/**
 * The job, or the jobs of the run, that an id or an address stands for.
 *
 * @param total how many there are, which may be more than are told
 */
@Internal
public record Stories(int total, List<Story> stories) {}
