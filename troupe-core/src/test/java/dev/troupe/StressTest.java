package dev.troupe;

import static dev.troupe.fixture.Waits.NEVER;
import static dev.troupe.fixture.Waits.done;
import static dev.troupe.fixture.Waits.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import dev.troupe.fixture.Background;
import dev.troupe.fixture.Logs;
import dev.troupe.fixture.Waits;
import java.io.IOException;
import java.time.Duration;
import java.util.EnumSet;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.SplittableRandom;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.Future;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.atomic.AtomicReferenceArray;
import java.util.function.Function;
import java.util.stream.IntStream;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/**
 * Races tell, ask, stop, poison, crash, stash and passivation at tiny capacities, and then balances the books (G1 to G4,
 * G6, G10). The build also runs it on 1 and on 16 processors. {@code -Dstress.seed} repeats a run's choices, though not
 * its timing, and {@code -Dstress.rounds} makes it longer.
 */
class StressTest {
    private static final long SEED = Long.getLong("stress.seed", System.nanoTime());
    private static final int ROUNDS = Integer.getInteger("stress.rounds", 6);
    private static final int SENDERS = 4;
    private static final int OPERATIONS = 400;

    @RegisterExtension
    final Logs logs = new Logs();

    @ParameterizedTest
    @ValueSource(ints = {1, 2, 3})
    void everyMessageEndsOnceInOrderAndEveryAskTellsTheTruth(int capacity) {
        System.out.println("-Dstress.seed=" + SEED);
        var random = new SplittableRandom(SEED + capacity);
        for (int round = 0; round < ROUNDS; round++) {
            new Round(capacity, random.split()).run(round % 3 == 2);
        }
    }

    private enum Action {
        ANSWER,
        CRASH,
        STOP,
        TELL_ANOTHER,
        ASK_ANOTHER,
        PASS_ON,
        UNSTASH,
        // Nobody blocks without a timeout on the last two, which may go unanswered until the system closes.
        STASH,
        KEEP
    }

    /** What became of one message. */
    private static final class Entry {
        final AtomicInteger seen = new AtomicInteger();
        final AtomicInteger handled = new AtomicInteger();
        final AtomicInteger dead = new AtomicInteger();
        volatile boolean refused;
        volatile boolean claimedNotRun;
    }

    private record Message(long id, Object sender, Action action, long seed, Entry entry, Reply<Long> reply) {}

    /** One address, and what its turns share with no lock. */
    private static final class Receiver {
        final AtomicBoolean inTurn = new AtomicBoolean();
        final Map<Object, Long> lastIds = new HashMap<>();
        volatile Pid<Message> pid;
    }

    private static final class Round {
        private static final int ACTORS = 3;
        private static final int ENTITIES = 2;

        private final ActorSystem system =
                ActorSystem.builder("stress").closeTimeout(NEVER).build();
        private final AtomicReferenceArray<Receiver> receivers = new AtomicReferenceArray<>(ACTORS + ENTITIES);
        private final AtomicLong ids = new AtomicLong();
        private final AtomicInteger liveInstances = new AtomicInteger();
        private final Queue<Message> sent = new ConcurrentLinkedQueue<>();
        private final Queue<Future<?>> futures = new ConcurrentLinkedQueue<>();
        private final Queue<String> violations = new ConcurrentLinkedQueue<>();
        private final int capacity;
        private final SplittableRandom seeds;

        Round(int capacity, SplittableRandom seeds) {
            this.capacity = capacity;
            this.seeds = seeds;
        }

        void run(boolean poisonFirst) {
            var heard = new AtomicLong();
            system.deadLetters().subscribe(letter -> {
                ((Message) letter.message()).entry().dead.incrementAndGet();
                heard.incrementAndGet();
            });
            for (int slot = 0; slot < ACTORS; slot++) {
                respawn(slot, seeds);
            }
            for (int slot = ACTORS; slot < receivers.length(); slot++) {
                var receiver = new Receiver();
                Props<Message> props =
                        props(receiver, seeds).passivateAfter(Duration.ofNanos(seeds.nextInt(1, 100_000)));
                receiver.pid = system.entities("e" + slot, _ -> props).get("1");
                receivers.set(slot, receiver);
            }
            var senders = IntStream.range(0, SENDERS)
                    .mapToObj(n -> {
                        SplittableRandom random = seeds.split();
                        return Background.start(n % 2 == 0, () -> operate(random));
                    })
                    .toList();
            senders.forEach(Waits::done);
            if (poisonFirst) {
                IntStream.range(0, receivers.length()).forEach(slot -> done(system.poison(receivers.get(slot).pid)));
            }
            done(Background.start(() -> {
                system.close();
                return true;
            }));
            futures.forEach(Waits::done);
            eventually(() -> heard.get() == system.deadLetters().count());
            balance();
        }

        private void balance() {
            assertThat(violations).isEmpty();
            assertThat(sent)
                    .filteredOn(message ->
                            message.entry().handled.get() + message.entry().dead.get() != 1)
                    .as("messages that did not end exactly once")
                    .isEmpty();
            assertThat(sent)
                    .filteredOn(message -> message.entry().refused || message.entry().claimedNotRun)
                    .as("messages that were said not to have run")
                    .isNotEmpty()
                    .allMatch(message -> message.entry().seen.get() == 0);
            Stats stats = system.stats();
            assertThat(stats.handled()).isPositive();
            assertThat(stats.handled() + stats.deadLetters()).isEqualTo(sent.size());
            assertThat(stats.actors() + stats.backlog()).isZero();
            assertThat(liveInstances).hasValue(0);
        }

        private Props<Message> props(Receiver receiver, SplittableRandom random) {
            List<Decision> decisions = List.of(
                    Decision.resume(), Decision.restart(), Decision.restart(Duration.ofNanos(50_000)), Decision.stop());
            Props<Message> props = Props.of(() -> new Worker(receiver))
                    .mailbox(capacity)
                    .overflow(random.nextInt(5) == 0 ? Overflow.REJECT : Overflow.WAIT)
                    .supervisor(failure -> decisions.get((int) (failure.chance() * decisions.size())));
            return random.nextInt(20) == 0 ? props.platformThread() : props;
        }

        private void respawn(int slot, SplittableRandom random) {
            var receiver = new Receiver();
            receiver.pid = system.spawn(props(receiver, random));
            receivers.set(slot, receiver);
        }

        private boolean operate(SplittableRandom random) {
            for (int i = 0; i < OPERATIONS; i++) {
                int slot = random.nextInt(receivers.length());
                Pid<Message> pid = receivers.get(slot).pid;
                Object self = Thread.currentThread();
                Action any = action(random, Action.KEEP);
                Duration brief = Duration.ofNanos(random.nextInt(1, 200_000));
                switch (random.nextInt(12)) {
                    case 0 -> {
                        futures.add(random.nextBoolean() ? system.stop(pid) : system.poison(pid));
                        if (slot < ACTORS) {
                            respawn(slot, random);
                        }
                    }
                    case 1, 2 -> ask(pid, message(self, action(random, Action.UNSTASH), random), NEVER);
                    case 3 -> ask(pid, message(self, any, random), brief);
                    case 4, 5 -> askAsync(pid, message(self, any, random), random.nextBoolean() ? brief : NEVER);
                    case 6 -> {
                        Message message = message(self, any, random).apply(null);
                        message.entry().refused = !pid.tell(message, random.nextBoolean() ? brief : Duration.ZERO);
                    }
                    default -> tell(pid, message(self, any, random).apply(null));
                }
            }
            return true;
        }

        private static Action action(SplittableRandom random, Action last) {
            List<Action> choices = List.copyOf(EnumSet.range(Action.ANSWER, last));
            Action action = choices.get(random.nextInt(choices.size()));
            return (action == Action.STOP || action == Action.CRASH) && random.nextInt(4) > 0 ? Action.ANSWER : action;
        }

        /** The message counts as sent once it is made around its reply, or around null for a tell. */
        private Request message(Object sender, Action action, SplittableRandom random) {
            return new Request(
                    new Message(ids.incrementAndGet(), sender, action, random.nextLong(), new Entry(), null));
        }

        private final class Request implements Function<Reply<Long>, Message> {
            final Message draft;

            Request(Message draft) {
                this.draft = draft;
            }

            @Override
            public Message apply(Reply<Long> reply) {
                var message =
                        new Message(draft.id(), draft.sender(), draft.action(), draft.seed(), draft.entry(), reply);
                sent.add(message);
                return message;
            }

            void ended(Long answer, Throwable failure) {
                if (failure instanceof AskException e) {
                    draft.entry().claimedNotRun = !e.mayHaveRun();
                } else if (failure != null || answer != draft.seed()) {
                    violations.add(draft + " got " + answer + " and " + failure);
                }
            }
        }

        private static void tell(Pid<Message> pid, Message message) {
            message.entry().refused = !pid.tell(message);
        }

        private static void ask(Pid<Message> pid, Request request, Duration timeout) {
            try {
                request.ended(pid.ask(request, timeout), null);
            } catch (AskException e) {
                request.ended(null, e);
            }
        }

        private void askAsync(Pid<Message> pid, Request request, Duration timeout) {
            futures.add(pid.askAsync(request, timeout).handle((answer, failure) -> {
                request.ended(answer, failure);
                return true;
            }));
        }

        private final class Worker implements Actor<Message> {
            private final Receiver self;

            Worker(Receiver self) {
                this.self = self;
            }

            @Override
            public void started(Context<Message> ctx) {
                liveInstances.incrementAndGet();
            }

            @Override
            public void stopped(Context<Message> ctx) {
                liveInstances.decrementAndGet();
            }

            @Override
            public void receive(Context<Message> ctx, Message message) throws Exception {
                if (self.inTurn.getAndSet(true)) {
                    violations.add("two turns at once in " + ctx.self());
                }
                try {
                    if (message.entry().seen.incrementAndGet() == 1) {
                        Long last = self.lastIds.put(message.sender(), message.id());
                        if (last != null && last > message.id()) {
                            violations.add(message + " came after " + last + " in " + ctx.self());
                        }
                        if (message.action() == Action.STASH) {
                            ctx.stash();
                            return;
                        }
                    }
                    act(ctx, message);
                    message.entry().handled.incrementAndGet();
                } finally {
                    self.inTurn.set(false);
                }
            }

            private void act(Context<Message> ctx, Message message) throws Exception {
                var random = new SplittableRandom(message.seed());
                Pid<Message> another = receivers.get(random.nextInt(receivers.length())).pid;
                Action next = action(random, Action.UNSTASH);
                switch (message.action()) {
                    case CRASH -> throw new IOException("a planned crash");
                    case STOP -> ctx.stop();
                    case TELL_ANOTHER ->
                        tell(another, message(self, next, random).apply(null));
                    case ASK_ANOTHER -> ask(another, message(self, next, random), NEVER);
                    case PASS_ON -> {
                        var passed = new Message(
                                ids.incrementAndGet(), self, Action.ANSWER, message.seed(), new Entry(), null);
                        tell(another, new Request(passed).apply(message.reply()));
                        return;
                    }
                    case UNSTASH -> ctx.unstashAll();
                    case KEEP -> {
                        return;
                    }
                    case ANSWER, STASH -> {}
                }
                if (message.reply() != null) {
                    message.reply().send(message.seed());
                }
            }
        }
    }
}
