package dev.troupe.examples.twins;

import dev.troupe.Reply;
import dev.troupe.durable.EntityType;
import dev.troupe.durable.StateActor;
import dev.troupe.durable.StateContext;

/** A device's twin: its last reading, and how many it has had. */
final class Device implements StateActor<Device.Message, Device.Twin> {
    static final EntityType<Message> TYPE = EntityType.ofState("device", Message.class, Twin.class, Device::new)
            .index("status", Twin.class, Twin::status);

    sealed interface Message {}

    record Reading(int celsius) implements Message {}

    record Get(Reply<Twin> reply) implements Message {}

    record Twin(int celsius, int readings) {
        String status() {
            return celsius >= 90 ? "hot" : celsius < 5 ? "cold" : "ok";
        }
    }

    @Override
    public Twin initial() {
        return new Twin(0, 0);
    }

    @Override
    public void receive(StateContext<Message, Twin> ctx, Message message) {
        switch (message) {
            case Reading(int celsius) -> ctx.set(new Twin(celsius, ctx.state().readings() + 1));
            case Get(var reply) -> reply.send(ctx.state());
        }
    }
}
