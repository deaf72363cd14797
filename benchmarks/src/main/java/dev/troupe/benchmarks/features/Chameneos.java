package dev.troupe.benchmarks.features;

import dev.troupe.benchmarks.engine.Engine;
import dev.troupe.benchmarks.engine.Handler;
import dev.troupe.benchmarks.engine.Ref;
import dev.troupe.benchmarks.engine.Scope;
import dev.troupe.benchmarks.harness.Tally;
import dev.troupe.benchmarks.harness.Workload;
import java.util.List;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Creatures go to one mall, which pairs them, and each pair changes colour. An operation is one meeting. */
final class Chameneos implements Workload {
    private static final int MEETINGS = 100_000;

    private sealed interface Message {}

    private record Start() implements Message {}

    private record Meet(int colour, Ref<Message> creature) implements Message {}

    private record Changed(int colour) implements Message {}

    private record GoHome() implements Message {}

    private final Tally tally = new Tally();
    private final List<Ref<Message>> creatures;

    Chameneos(Engine engine, int count) {
        Ref<Meet> mall = engine.spawn(() -> new Mall(count));
        creatures = IntStream.range(0, count)
                .mapToObj(i -> engine.<Message>spawn(() -> new Creature(i % 3, mall)))
                .toList();
    }

    @Override
    public long batch() throws InterruptedException {
        creatures.forEach(creature -> creature.tell(new Start()));
        tally.await(creatures.size(), 2L * MEETINGS);
        return MEETINGS;
    }

    private static final class Mall implements Handler<Meet> {
        private final int creatures;
        private @Nullable Ref<Message> waiting;
        private int meetings;
        private int sentHome;

        Mall(int creatures) {
            this.creatures = creatures;
        }

        @Override
        public void receive(Scope<Meet> scope, Meet meet) {
            if (meetings == MEETINGS) {
                meet.creature().tell(new GoHome());
                if (++sentHome == creatures) {
                    meetings = sentHome = 0;
                }
            } else if (waiting == null) {
                waiting = meet.creature();
            } else {
                meetings++;
                waiting.tell(meet);
                waiting = null;
            }
        }
    }

    private final class Creature implements Handler<Message> {
        private final Ref<Meet> mall;
        private int colour;
        private long met;

        Creature(int colour, Ref<Meet> mall) {
            this.colour = colour;
            this.mall = mall;
        }

        @Override
        public void receive(Scope<Message> scope, Message message) {
            switch (message) {
                case Start _ -> met = 0;
                case Meet other -> {
                    colour = colour == other.colour() ? colour : 3 - colour - other.colour();
                    met++;
                    other.creature().tell(new Changed(colour));
                }
                case Changed changed -> {
                    colour = changed.colour();
                    met++;
                }
                case GoHome _ -> {
                    tally.report(met);
                    return;
                }
            }
            mall.tell(new Meet(colour, scope.self()));
        }
    }
}
