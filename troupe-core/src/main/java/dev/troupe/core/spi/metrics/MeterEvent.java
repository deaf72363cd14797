package dev.troupe.core.spi.metrics;

/** What a sibling module tells the {@link Meter}, so that those who listen need not depend on that module. */
public sealed interface MeterEvent {
    /** A store has committed so many turns and tells, of about this size, in this time. */
    record Commit(int units, long bytes, long nanos) implements MeterEvent {}

    /** This node has taken over a shard that another node had. */
    record ShardMove(String type, int shard) implements MeterEvent {}

    /** A workflow's run has come to an outcome, which is stored. The outcome is one lower-case word. */
    record RunOutcome(String workflow, String outcome) implements MeterEvent {}
}
