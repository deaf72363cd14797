package dev.troupe.benchmarks.durable;

import dev.troupe.ActorSystem;
import dev.troupe.Reply;
import dev.troupe.durable.Durable;
import dev.troupe.durable.DurableActor;
import dev.troupe.durable.DurableContext;
import dev.troupe.durable.DurableEntities;
import dev.troupe.durable.EntityType;
import dev.troupe.durable.Store;
import java.time.Duration;
import java.util.concurrent.Semaphore;

/** Stored timers, which Pekko does not have. Each is set, fires and stores an event. */
final class Reminders implements Counted {
    private static final Duration DELAY = Duration.ofMillis(10);

    private sealed interface Command {}

    private record Remind(int timers, Reply<Long> reply) implements Command {}

    private record Due() implements Command {}

    private final ActorSystem system = ActorSystem.create("bench");
    private final Semaphore fired = new Semaphore(0);
    private final DurableEntities<Command> entities;
    private long rounds;

    Reminders(Store store) {
        entities = Durable.open(system, store)
                .entities(EntityType.of("reminder", Command.class, Due.class, Long.class, Reminder::new));
    }

    /** Has each of so many entities set so many timers, and returns their number once all have fired. */
    long round(int count, int timers) throws InterruptedException {
        Loads.each(count, entity -> remind(entity, timers));
        fired.acquire(count * timers);
        Loads.check(count("e" + (count - 1)), ++rounds * timers);
        Loads.check(fired.availablePermits(), 0);
        return (long) count * timers;
    }

    private long remind(String entity, int timers) {
        return entities.get(entity).<Long>ask(reply -> new Remind(timers, reply));
    }

    @Override
    public long count(String entity) {
        return remind(entity, 0);
    }

    @Override
    public void close() {
        system.close();
    }

    private final class Reminder implements DurableActor<Command, Due, Long> {
        @Override
        public Long initial() {
            return 0L;
        }

        @Override
        public Long apply(Long count, Due event) {
            return count + 1;
        }

        @Override
        public void receive(DurableContext<Command, Due, Long> ctx, Command command) {
            switch (command) {
                case Due due -> {
                    ctx.emit(due);
                    fired.release();
                }
                case Remind(int timers, var reply) -> {
                    for (int i = 0; i < timers; i++) {
                        ctx.after("t" + i, DELAY, new Due());
                    }
                    reply.send(ctx.state());
                }
            }
        }
    }
}
