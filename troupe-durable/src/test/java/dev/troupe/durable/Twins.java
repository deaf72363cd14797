package dev.troupe.durable;

import dev.troupe.Backoff;
import dev.troupe.Reply;
import java.time.Duration;

/** A state actor with an index, for tests. */
final class Twins {
    sealed interface Msg {}

    /** Sets the status. "crash" does so and then throws, and "gone" deletes the twin. */
    record Update(String status) implements Msg {}

    record Later(String status) implements Msg {}

    record Get(Reply<Twin> reply) implements Msg {}

    record Twin(String status, long updates) {}

    static final EntityType<Msg> PLAIN =
            EntityType.ofState("twin", Msg.class, Twin.class, Device::new).retry(1, Backoff.none());
    static final EntityType<Msg> INDEXED =
            PLAIN.index("status", Twin.class, twin -> twin.status().equals("off") ? null : twin.status());

    private Twins() {}

    static Twin get(DurableEntities<Msg> twins, String id) {
        return twins.get(id).ask(Get::new);
    }

    static void update(DurableEntities<Msg> twins, String id, String status) {
        twins.get(id).tell(new Update(status));
        get(twins, id);
    }

    static final class Device implements StateActor<Msg, Twin> {
        @Override
        public Twin initial() {
            return new Twin("new", 0);
        }

        @Override
        public void receive(StateContext<Msg, Twin> ctx, Msg message) {
            switch (message) {
                case Get(var reply) -> reply.send(ctx.state());
                case Later(String status) -> ctx.after("later", Duration.ZERO, new Update(status));
                case Update(String status) -> {
                    ctx.set(new Twin("overwritten", ctx.state().updates() + 1));
                    ctx.set(new Twin(status, ctx.state().updates()));
                    if (status.equals("crash")) {
                        throw new IllegalStateException("after set");
                    } else if (status.equals("gone")) {
                        ctx.delete();
                    }
                }
            }
        }
    }
}
