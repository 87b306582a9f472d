package io.runnel.cli.api;

import java.util.List;

/** The names of the fleets that a process is configured for. */
public record Fleets(List<String> fleets) {}
