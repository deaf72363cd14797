package dev.troupe.workflow.schedule;

import dev.troupe.Reply;
import dev.troupe.durable.DurablePid;
import dev.troupe.workflow.history.RunMessage;
import java.time.Instant;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The messages of a schedule's entity. Nodes of different releases exchange them. A null state means no schedule. */
sealed interface ScheduleMessage {
    /** Reads the state. */
    record Read(Reply<Snapshot> reply) implements ScheduleMessage {}

    /** The state, and the time on the entity's node. So one node's clock decides, and not the clock that is furthest ahead. */
    record Snapshot(@Nullable ScheduleState state, Instant now) {}

    /** If the state is the expected one, replaces it and sends the requests in the same commit. The answer is whether it was. */
    record Replace(
            @Nullable ScheduleState expected, ScheduleState next, List<RunRequest> requests, Reply<Boolean> reply)
            implements ScheduleMessage {}

    /** A start or a cancel. */
    record RunRequest(DurablePid<RunMessage> run, RunMessage message) {}

    /** Deletes the schedule. */
    record Remove(Reply<Boolean> reply) implements ScheduleMessage {}
}
