package dev.troupe.testkit;

import static dev.troupe.testkit.Actors.NEVER;
import static dev.troupe.testkit.Actors.SECOND;
import static dev.troupe.testkit.Actors.STEPS;
import static org.assertj.core.api.Assertions.assertThat;

import dev.troupe.Actor;
import dev.troupe.ActorSystem;
import dev.troupe.AskException;
import dev.troupe.Context;
import dev.troupe.DeadLetter;
import dev.troupe.Decision;
import dev.troupe.Overflow;
import dev.troupe.Pid;
import dev.troupe.Pool;
import dev.troupe.Props;
import dev.troupe.Reply;
import dev.troupe.testkit.Actors.Crash;
import dev.troupe.testkit.Actors.Ping;
import dev.troupe.testkit.Actors.Step;
import dev.troupe.testkit.Actors.Tell;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Function;
import java.util.function.IntFunction;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Troupe's own guarantees, under orders that real threads reach rarely or never. */
class SimulatedGuaranteesTest {
    private static final Props<Step> ONE = STEPS.mailbox(1);

    private static String outcome(Pid<Step> pid, Function<Reply<String>, Step> request, Duration timeout) {
        try {
            return pid.ask(request, timeout);
        } catch (AskException e) {
            return e.reason() + (e.mayHaveRun() ? "" : ", not run");
        }
    }

    private static <T> T pick(Simulation simulation, List<T> choices) {
        return choices.get(simulation.random().nextInt(choices.size()));
    }

    private record Numbered(int sender, int number, Step then) implements Step {
        @Override
        public void run(Context<Step> ctx) throws Exception {
            then.run(ctx);
        }
    }

    /** G1 to G5: order, one turn at a time, each message ends once, and every ask ends and tells the truth. */
    @SimulatedTest(schedules = 1_000, crashChance = 0.03)
    void theBooksBalance(Simulation simulation, ActorSystem system) {
        simulation.allowDeadLetters(_ -> true);
        simulation.allowCrashes(IOException.class::isInstance);
        var seen = new ArrayList<Numbered>();
        var handled = new ArrayList<Numbered>();
        var sent = new ArrayList<Numbered>();
        var saidNotRun = new ArrayList<Numbered>();
        var inTurn = new AtomicInteger();
        List<Decision> decisions =
                List.of(Decision.resume(), Decision.restart(), Decision.restart(Duration.ofMillis(1)), Decision.stop());
        Props<Step> props = Props.<Step>of(() -> (ctx, step) -> {
                    assertThat(inTurn.incrementAndGet()).isOne();
                    seen.add((Numbered) step);
                    try {
                        step.run(ctx);
                    } finally {
                        inTurn.decrementAndGet();
                    }
                    handled.add((Numbered) step);
                })
                .mailbox(simulation.random().nextInt(1, 4))
                .overflow(pick(simulation, List.of(Overflow.WAIT, Overflow.WAIT, Overflow.REJECT)))
                .supervisor(_ -> pick(simulation, decisions));
        Pid<Step> pid = switch (simulation.random().nextInt(4)) {
            case 0 -> system.spawn(props);
            case 1 -> system.pool("pool", Pool.broadcast(1, props));
            default ->
                system.entities("e", _ -> props.passivateAfter(Duration.ofNanos(100_000)))
                        .get("1");
        };
        Duration brief = Duration.ofNanos(300_000);
        List<Step> deeds = List.of(_ -> {}, _ -> {}, _ -> {}, _ -> simulation.sleep(brief), new Crash(), Context::stop);
        IntFunction<Simulation.Client> sender = id -> () -> {
            for (int n = 0; n < 5; n++) {
                int number = n;
                Step deed = pick(simulation, deeds);
                var message = new AtomicReference<Numbered>();
                Function<Reply<String>, Step> request = reply -> {
                    message.set(new Numbered(id, number, ctx -> {
                        deed.run(ctx);
                        Optional.ofNullable(reply).ifPresent(open -> open.send("pong"));
                    }));
                    sent.add(message.get());
                    return message.get();
                };
                boolean notRun = switch (simulation.random().nextInt(4)) {
                    case 0 -> !pid.tell(request.apply(null));
                    case 1 -> !pid.tell(request.apply(null), brief);
                    case 2 -> outcome(pid, request, brief).endsWith("not run");
                    default -> {
                        String outcome = outcome(pid, request, NEVER);
                        assertThat(outcome).doesNotStartWith("TIMEOUT");
                        yield outcome.endsWith("not run");
                    }
                };
                if (notRun) {
                    saidNotRun.add(message.get());
                }
            }
        };

        simulation.concurrently(sender.apply(0), sender.apply(1), sender.apply(2), () -> {
            simulation.sleep(Duration.ofNanos(simulation.random().nextInt(5_000_000)));
            var _ = simulation.random().nextBoolean() ? system.stop(pid) : system.poison(pid);
        });
        simulation.close();

        var ended = new ArrayList<Object>(handled);
        system.deadLetters().recent().forEach(letter -> ended.add(letter.message()));
        assertThat(ended).hasSameSizeAs(sent).containsAll(sent);
        assertThat(seen).noneMatch(saidNotRun::contains);
        assertThat(seen.stream()
                        .collect(Collectors.groupingBy(Numbered::sender))
                        .values())
                .allSatisfy(mail -> assertThat(mail).isSortedAccordingTo(Comparator.comparingInt(Numbered::number)));
        assertThat(system.stats().handled()).isEqualTo(handled.size());
    }

    /** G4. */
    @SimulatedTest
    void anAskThatRacesAPoisonPillIsAnsweredOrFailsAtOnce(Simulation simulation, ActorSystem system) {
        simulation.allowDeadLetters(letter -> letter.reason() == DeadLetter.Reason.STOPPED);
        Pid<Step> back = system.spawn(ONE);
        Pid<Step> front = system.spawn(ONE);

        simulation.concurrently(
                () -> assertThat(outcome(front, Ping::new, NEVER)).isIn("pong", "STOPPED, not run"),
                () -> assertThat(outcome(front, reply -> _ -> back.tell(new Ping(reply)), NEVER))
                        .isIn("pong", "STOPPED, not run", "STOPPED"),
                () -> system.poison(front),
                () -> system.stop(back));
    }

    /** G6: whatever the shape of the waits, all end, no tell is lost, and only a real circle costs an ask. */
    @SimulatedTest(schedules = 500)
    void actorsThatAskAndTellEachOtherAtRandomNeverDeadlock(Simulation simulation, Probe<String> outcomes) {
        simulation.allowDeadLetters(letter -> letter.message() instanceof Ping);
        List<Pid<Step>> actors =
                Stream.generate(() -> simulation.system().spawn(ONE)).limit(4).toList();
        actors.forEach(actor -> actor.tell(_ -> {
            for (int i = 0; i < 3; i++) {
                Pid<Step> other = pick(simulation, actors);
                if (simulation.random().nextBoolean()) {
                    other.tell(new Tell<>(outcomes, "told"));
                } else {
                    outcomes.pid().tell(outcome(other, Ping::new, NEVER));
                }
            }
        }));

        assertThat(outcomes.next(12)).isSubsetOf("told", "pong", "DEADLOCK, not run");
    }

    /** G6. */
    @SimulatedTest
    void aCircleOfThreeCostsAtMostOneAsk(Simulation simulation, Probe<String> outcomes) {
        simulation.allowDeadLetters(letter -> letter.reason() == DeadLetter.Reason.ABANDONED);
        List<Pid<Step>> ring =
                Stream.generate(() -> simulation.system().spawn(STEPS)).limit(3).toList();
        for (int i = 0; i < 3; i++) {
            Pid<Step> next = ring.get((i + 1) % 3);
            ring.get(i).tell(_ -> outcomes.pid().tell(outcome(next, Ping::new, NEVER)));
        }

        assertThat(outcomes.next(3)).filteredOn("pong"::equals).hasSizeGreaterThanOrEqualTo(2);
    }

    /** G6 and G8. */
    @SimulatedTest
    void aChildThatAsksItsRestartingParentGetsAnEndAndStopsFirst(Simulation simulation, Probe<String> events) {
        simulation.allowDeadLetters(letter -> letter.reason() != DeadLetter.Reason.CRASHED);
        Pid<Step> parent = simulation.system().spawn(ONE);
        parent.tell(ctx -> ctx.spawn(() -> new Actor<Step>() {
            @Override
            public void started(Context<Step> child) {
                events.pid().tell(outcome(parent, Ping::new, NEVER));
            }

            @Override
            public void receive(Context<Step> child, Step step) {}

            @Override
            public void stopped(Context<Step> child) {
                events.pid().tell("child stopped");
            }
        }));
        parent.tell(new Crash());
        parent.tell(new Tell<>(events, "parent goes on"));

        assertThat(events.next()).isIn("pong", "DEADLOCK, not run");
        assertThat(events.next(2)).containsExactly("child stopped", "parent goes on");
        simulation.expectCrash(IOException.class);
    }

    /** G8 and G9: nothing of the old instance reaches the new one, and what does arrive is in its trace. */
    @SimulatedTest
    void timersPipesAndWatchesEndWithTheirInstance(Simulation simulation, ActorSystem system) {
        simulation.allowDeadLetters(letter -> letter.reason() == DeadLetter.Reason.CANCELLED);
        var restarted = new AtomicBoolean();
        Pid<Step> watched = system.spawn(STEPS);
        Pid<Step> pid = system.spawn(ONE);
        pid.tell(ctx -> {
            String trace = ctx.traceId();
            Step old = _ -> assertThat(restarted).isFalse();
            Step traced = later -> {
                old.run(later);
                assertThat(later.traceId()).isEqualTo(trace);
            };
            ctx.every("tick", Duration.ofNanos(200_000), old);
            ctx.after("once", Duration.ofNanos(300_000), traced);
            ctx.pipe("work", () -> pid.tell(traced), (_, _) -> traced);
            ctx.watch(watched, _ -> old);
        });
        simulation.allowDeadLetters(letter -> letter.reason() == DeadLetter.Reason.INTERRUPTED);

        simulation.concurrently(
                () -> system.stop(watched),
                () -> pid.tell(ctx -> {
                    restarted.set(true);
                    new Crash().run(ctx);
                }));

        simulation.expectCrash(IOException.class);
        simulation.advance(SECOND);
    }

    /** G10. */
    @SimulatedTest
    void closeHandlesExactlyTheMailThatItAccepted(Simulation simulation, ActorSystem system) {
        simulation.allowDeadLetters(letter -> letter.reason() == DeadLetter.Reason.STOPPED);
        Pid<Step> first = system.spawn(ONE);
        Pid<Step> second = system.entities("e", _ -> ONE).get("1");
        var accepted = new AtomicInteger();
        var handled = new AtomicInteger();
        Simulation.Client sender = () -> {
            for (int i = 0; i < 4; i++) {
                if (first.tell(_ -> second.tell(_ -> handled.incrementAndGet()))) {
                    accepted.incrementAndGet();
                }
            }
        };

        simulation.concurrently(sender, sender, () -> {
            simulation.sleep(Duration.ofNanos(simulation.random().nextInt(1_000_000)));
            system.close();
        });

        assertThat(handled).hasValue(accepted.get());
        assertThat(system.stats().actors()).isZero();
    }
}
