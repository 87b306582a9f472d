package io.runnel.cli.api;

/** The body of every answer that is not a success. */
public record Problem(String error) {}
