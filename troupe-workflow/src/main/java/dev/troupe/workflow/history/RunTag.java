package dev.troupe.workflow.history;

/** A name and a value by which a run is found. */
public record RunTag(String name, String value) {}
