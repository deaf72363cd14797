package dev.troupe.workflow.schedule;

import dev.troupe.durable.DurableContext;
import dev.troupe.durable.EntityType;
import dev.troupe.durable.spi.DurableExtension;
import dev.troupe.durable.spi.EntityBehavior;
import dev.troupe.durable.spi.TurnExtension;
import dev.troupe.durable.sql.Changes.Change;
import dev.troupe.durable.sql.Query;
import dev.troupe.durable.sql.Row;
import dev.troupe.durable.sql.Sql;
import dev.troupe.workflow.step.Values;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * A schedule's entity: one row that changes by compare-and-set, in the commit that starts a run (W6). It runs no code of
 * the application's, so any node can host it. It has no events, so a schedule's storage does not grow.
 */
final class ScheduleActor implements EntityBehavior<ScheduleMessage, Boolean, Boolean> {
    static final String TYPE = "troupe-schedule";

    private static final Values<ScheduleState> STATES = Values.of(ScheduleState.class);
    private static final Sql PUT = new Sql("name text, data bytea", """
            INSERT INTO troupe_schedule SELECT :name, :data {rows} WHERE true
            ON CONFLICT (name) DO UPDATE SET data = excluded.data""");
    private static final Sql REMOVE = new Sql("name text", "DELETE FROM troupe_schedule {rows} WHERE name = :name");
    private static final Query<byte[]> GET =
            new Query<>("name text", "SELECT data FROM troupe_schedule WHERE name = :name", Row::bytes);

    private final DurableExtension node;
    private @Nullable ScheduleState state;

    private ScheduleActor(DurableExtension node) {
        this.node = node;
    }

    static EntityType<ScheduleMessage> type(DurableExtension node) {
        return EntityBehavior.type(
                TYPE,
                ScheduleMessage.class,
                Boolean.class,
                Boolean.class,
                () -> new ScheduleActor(node),
                new EntityBehavior.TypeExtension() {
                    @Override
                    public List<Change> erase(String id) {
                        return List.of(removal(id));
                    }
                });
    }

    private static Change removal(String id) {
        return Change.keyed(List.of(PUT, id), REMOVE, id);
    }

    @Override
    public Boolean initial() {
        return true;
    }

    @Override
    public Boolean apply(Boolean unchanged, Boolean event) {
        return unchanged;
    }

    @Override
    public void recovered(DurableContext<ScheduleMessage, Boolean, Boolean> ctx, TurnExtension turn) {
        node.reads().read(GET, ctx.id()).forEach(data -> state = STATES.decode(data, node.references()));
    }

    @Override
    public void receive(
            DurableContext<ScheduleMessage, Boolean, Boolean> ctx, TurnExtension turn, ScheduleMessage message) {
        switch (message) {
            case ScheduleMessage.Read(var reply) -> reply.send(new ScheduleMessage.Snapshot(state, ctx.now()));
            case ScheduleMessage.Replace(var expected, var next, var requests, var reply) -> {
                boolean current = Objects.equals(expected, state);
                if (current) {
                    state = next;
                    turn.write(Change.keyed(
                            List.of(PUT, ctx.id()), PUT, ctx.id(), STATES.encode(next, node.references())));
                    requests.forEach(request -> request.run().tell(request.message()));
                }
                reply.send(current);
            }
            case ScheduleMessage.Remove(var reply) -> {
                state = null;
                turn.write(removal(ctx.id()));
                reply.send(true);
            }
        }
    }
}
