package io.runnel.schemas;

@Doc("What keeps a pool from growing.")
public record Trouble(
    @Doc("A shortage of room or of working pods caps the pool; any other makes it unavailable.")
        Reason reason,
    @Doc("The cause and the way out.") String message) {}
