package dev.troupe;

import static dev.troupe.Decision.Action.ESCALATE;
import static dev.troupe.Decision.Action.RESTART;
import static dev.troupe.Decision.Action.RESUME;
import static dev.troupe.Decision.Action.STOP;
import static dev.troupe.fixture.Waits.NEVER;
import static dev.troupe.fixture.Waits.PATIENCE;
import static dev.troupe.fixture.Waits.SOON;
import static dev.troupe.fixture.Waits.done;
import static dev.troupe.fixture.Waits.eventually;
import static dev.troupe.fixture.Waits.fails;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowable;

import dev.troupe.fixture.Gate;
import dev.troupe.fixture.Step;
import dev.troupe.fixture.Step.Crash;
import dev.troupe.fixture.Step.Keep;
import dev.troupe.fixture.Step.StashOnce;
import dev.troupe.fixture.Waits;
import dev.troupe.fixture.WithSystem;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicReference;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

/** G8: what a crash does to an actor, its subtree, its siblings and its parent. */
class SupervisionTest extends WithSystem {
    private enum Fate {
        SAME,
        NEW,
        GONE
    }

    private static Props<Step> knownInstance(Supervisor supervisor) {
        return Props.<Step>of(() -> new Step.Runner() {
                    private final String id = UUID.randomUUID().toString();

                    @Override
                    public void receive(Context<Step> ctx, Step step) throws Exception {
                        if (step instanceof Keep(var reply)) {
                            reply.send(id);
                        } else {
                            step.run(ctx);
                        }
                    }
                })
                .supervisor(supervisor);
    }

    /** An actor, and which instance it had at the start. */
    private record Member(Pid<Step> pid, String instance) {
        Member(Pid<Step> pid) {
            this(pid, pid.ask(Keep::new));
        }

        Fate fate() {
            try {
                return pid.ask(Keep::new, PATIENCE).equals(instance) ? Fate.SAME : Fate.NEW;
            } catch (AskException e) {
                assertThat(e.reason()).isEqualTo(AskException.Reason.STOPPED);
                return Fate.GONE;
            }
        }
    }

    static Stream<Arguments> policies() {
        var grid = Stream.<Arguments>builder();
        for (Throwable cause : List.of(new IOException("checked"), new StackOverflowError("an error"))) {
            for (boolean allForOne : List.of(false, true)) {
                for (Decision.Action action : Decision.Action.values()) {
                    for (Decision.Action parents :
                            action == ESCALATE ? List.of(RESUME, RESTART, STOP) : List.of(STOP)) {
                        for (Duration delay :
                                action == RESTART ? List.of(Duration.ZERO, SOON) : List.of(Duration.ZERO)) {
                            grid.add(Arguments.of(new Decision(action, delay, allForOne), parents, cause));
                        }
                    }
                }
            }
        }
        return grid.build();
    }

    @ParameterizedTest
    @MethodSource("policies")
    void eachPolicyReachesExactlyTheActorsThatItShould(Decision decision, Decision.Action parents, Throwable cause) {
        Props<Step> plain = knownInstance(Supervisor.standard());
        var stranger = new Member(system.spawn(plain));
        var parent = new Member(system.spawn(knownInstance(failure -> {
            events.add(failure.cause());
            return new Decision(parents, Duration.ZERO, false);
        })));
        var actor = new Member(child(parent.pid(), "actor", knownInstance(_ -> decision)));
        var sibling = new Member(child(parent.pid(), "sibling", plain));
        var child = new Member(child(actor.pid(), "child", plain));

        actor.pid().tell(_ -> {
            if (cause instanceof Error error) {
                throw error;
            }
            throw (Exception) cause;
        });

        Fate ofActor = fateAfter(decision.action());
        Fate ofParent = decision.action() == ESCALATE ? fateAfter(parents) : Fate.SAME;
        Fate ofSibling = ofParent != Fate.SAME ? Fate.GONE : decision.siblingsToo() ? ofActor : Fate.SAME;
        List<Fate> expected =
                List.of(ofActor, ofActor == Fate.SAME ? Fate.SAME : Fate.GONE, ofParent, ofSibling, Fate.SAME);
        if (decision.action() == ESCALATE) {
            events.expect(cause);
        }
        eventually(() -> Stream.of(actor, child, parent, sibling, stranger)
                .map(Member::fate)
                .toList()
                .equals(expected));
        events.expectNoMore();
    }

    private static Fate fateAfter(Decision.Action action) {
        return switch (action) {
            case RESUME -> Fate.SAME;
            case RESTART -> Fate.NEW;
            case STOP, ESCALATE -> Fate.GONE;
        };
    }

    @Test
    void aRestartKeepsThePidTheMailboxAndTheStash() {
        Pid<Step> pid = system.spawn(events.lifecycle("a"));
        pid.tell(new StashOnce(events.note("stashed")));
        Gate gate = hold(pid);
        pid.tell(new Crash());
        pid.tell(ctx -> events.add(ctx.self()));
        pid.tell(Context::unstashAll);

        gate.open();

        events.expect("a1 started", "a1 stopped", "a2 started", pid, "stashed");
    }

    @Test
    void aCrashIsLoggedWithItsActorAndStackTrace() {
        spawn("a").tell(new Crash(new IOException("the disk is gone")));
        logs.await("/user/a", "the disk is gone", "SupervisionTest");
    }

    @Test
    void aRestartStopsTheChildrenFirstAndFreesTheirNames() {
        Pid<Step> parent = system.spawn(events.lifecycle("parent"));
        Pid<Step> child = child(parent, "child", events.lifecycle("child"));
        sync(child(child, "grandchild", events.lifecycle("grandchild")));
        events.next(3);

        parent.tell(new Crash());

        events.expect("grandchild1 stopped", "child1 stopped", "parent1 stopped", "parent2 started");
        assertThat(child(parent, "child", Step.PROPS)).isNotEqualTo(child);
    }

    @Test
    void aRestartEndsTimersPipesAndWatchesEvenIfTheirMessagesAreQueued() {
        Pid<Step> pid = spawn("a");
        Pid<Step> gone = spawn("gone");
        Pid<Step> goesLater = spawn("later");
        done(system.stop(gone));
        Gate gate = gate();
        Gate work = gate();
        pid.tell(ctx -> {
            ctx.after("due", Duration.ZERO, events.note("due"));
            ctx.every("tick", SOON, events.note("tick"));
            ctx.pipe("done", () -> 1, (_, _) -> events.note("done"));
            ctx.watch(gone, _ -> events.note("gone"));
            ctx.watch(goesLater, _ -> events.note("later"));
            ctx.pipe(
                    "running",
                    () -> {
                        events.add(catchThrowable(work::pass).getClass());
                        return 1;
                    },
                    (_, _) -> events.note("running"));
            gate.pass();
            new Crash().run(ctx);
        });
        gate.entered();
        work.entered();
        eventually(() -> system.backlog(pid) == 4);

        gate.open();

        events.expect(InterruptedException.class);
        done(system.stop(goesLater));
        letTimersFire(SOON);
        sync(pid);
        events.expectNoMore();
    }

    @Test
    void mailQueuesDuringABackoffAndAStopCutsItShort() {
        Pid<Step> pid = system.spawn(events.lifecycle("a").supervisor(_ -> Decision.restart(NEVER)));
        pid.tell(new Crash());
        events.expect("a1 started", "a1 stopped");
        var queued = ping(pid);

        done(system.stop(pid));

        fails(queued, AskException.Reason.STOPPED, false);
        events.expectNoMore();
    }

    @Test
    void poisonDuringABackoffStillHandlesTheQueuedMail() {
        Pid<Step> pid = system.spawn(events.lifecycle("a").supervisor(_ -> Decision.restart(SOON)));
        Gate gate = hold(pid);
        pid.tell(new Crash());
        pid.tell(events.note("queued"));
        system.poison(pid);

        gate.open();

        events.expect("a1 started", "a1 stopped", "a2 started", "queued", "a2 stopped");
    }

    @Test
    void pastTheRestartLimitEveryChildStopsAndThenTheParent() {
        Pid<Step> bystander = spawn("bystander");
        Pid<Step> parent =
                system.spawn(events.lifecycle("parent").supervisor(Supervisor.restart(1, NEVER, Backoff.none())));
        parent.tell(new Crash());
        sync(child(parent, "a", events.lifecycle("a")));
        Pid<Step> failing = child(parent, "b", events.lifecycle("b").supervisor(_ -> Decision.escalate()));
        events.expect("parent1 started", "parent1 stopped", "parent2 started", "a1 started", "b1 started");

        failing.tell(new Crash());

        events.expectInAnyOrder("a1 stopped", "b1 stopped");
        events.expect("parent2 stopped");
        sync(bystander);
    }

    @Test
    void escalationClimbsUntilSomeoneDecidesOrTheTopStops() {
        Props<Step> escalating = Step.PROPS.supervisor(_ -> Decision.escalate());
        Pid<Step> top = system.spawn(escalating);
        Pid<Step> bystander = spawn("bystander");
        run(bystander, ctx -> ctx.watch(top, events::note));
        var crash = new Crash();

        child(child(top, "middle", escalating), "bottom", escalating).tell(crash);

        events.expect(Optional.of(crash.cause()));
        sync(bystander);
    }

    @Test
    void anAllForOneRestartGoesAheadOfASiblingsMailAfterItsRunningTurn() {
        Pid<Step> parent = spawn("parent");
        Pid<Step> sibling = child(parent, "sibling", events.lifecycle("sibling").mailbox(1));
        Pid<Step> actor = child(
                parent, "actor", Step.PROPS.supervisor(_ -> Decision.restart().allForOne()));
        Gate gate = hold(sibling);
        sibling.tell(events.note("mail"));

        actor.tell(new Crash());
        sync(actor);
        gate.open();

        events.expect("sibling1 started", "sibling1 stopped", "sibling2 started", "mail");
    }

    @Test
    void eachAllForOneReachesEverySiblingThatHasStartedSinceTheLast() {
        Pid<Step> parent = spawn("parent");
        Pid<Step> actor = child(
                parent, "actor", Step.PROPS.supervisor(_ -> Decision.restart().allForOne()));
        sync(in(parent, ctx -> ctx.pool("pool", Pool.roundRobin(1, events.lifecycle("member")))));
        actor.tell(new Crash());
        events.expect("member1 started", "member1 stopped", "member2 started");
        child(parent, "late", events.lifecycle("late"));
        events.expect("late1 started");

        actor.tell(new Crash());

        events.expectInAnyOrder("member2 stopped", "member3 started", "late1 stopped", "late2 started");
    }

    @Test
    void aPoolSurvivesAnAllForOneWhileItIsStillGettingItsMembers() {
        Pid<Step> sibling =
                system.spawn(Step.PROPS.supervisor(_ -> Decision.restart().allForOne()));
        var first = new AtomicBoolean(true);
        var restarted = new CompletableFuture<Void>();
        Props<Step> members = Props.of(() -> {
            if (first.getAndSet(false)) {
                sibling.tell(new Crash());
                sibling.tell(_ -> restarted.complete(null));
            }
            return new Step.Runner();
        });

        Pid<Step> pool = system.pool("pool", Pool.roundRobin(20_000, members));

        done(restarted);
        eventually(system.tree::isAtRest);
        sync(pool);
    }

    @Test
    void aCrowdOfSiblingsThatAllCrashAtOnceRecovers() {
        Props<Step> props = Step.PROPS.supervisor(_ -> Decision.restart().allForOne());
        List<Pid<Step>> siblings = in(
                spawn("parent"),
                ctx -> Stream.generate(() -> ctx.spawn(props)).limit(20_000).toList());
        var crash = new Crash();

        siblings.forEach(sibling -> sibling.tell(crash));

        siblings.stream().map(sibling -> ping(sibling)).toList().forEach(Waits::done);
        assertThat(system.stats().failed()).isEqualTo(siblings.size());
    }

    @Test
    void theSupervisorSeesTheHistory() {
        Pid<Step> pid = system.spawn(Step.PROPS.supervisor(failure -> {
            events.add(failure);
            return Decision.restart();
        }));
        var last = new Crash();
        pid.tell(new Crash());
        pid.tell(Step.NOTHING);
        pid.tell(new Crash());
        pid.tell(last);

        List<Failure> failures =
                events.next(3).stream().map(Failure.class::cast).toList();
        assertThat(failures).extracting(Failure::restarts).containsExactly(0L, 1L, 2L);
        assertThat(failures).extracting(Failure::inARow).containsExactly(1, 1, 2);
        assertThat(failures).extracting(failure -> failure.countWithin(NEVER)).containsExactly(1L, 2L, 3L);
        assertThat(failures).allMatch(failure -> failure.chance() >= 0 && failure.chance() < 1);
        assertThat(failures.getLast().cause()).isSameAs(last.cause());
        assertThat(failures.getLast().recent())
                .isSorted()
                .isEqualTo(failures.stream().map(Failure::now).toList());
    }

    @Test
    void theHistoryIsBoundedButStillCounts() {
        var latest = new AtomicReference<Failure>();
        Pid<Step> pid = system.spawn(Step.PROPS.supervisor(failure -> {
            latest.set(failure);
            return Decision.restart();
        }));
        var crash = new Crash();
        IntStream.range(0, 3_000).forEach(_ -> pid.tell(crash));
        sync(pid);

        assertThat(latest.get().recent()).hasSize(128).endsWith(latest.get().now());
        assertThat(latest.get().countWithin(NEVER)).isBetween(2_940L, 3_000L);
    }

    @ParameterizedTest
    @ValueSource(ints = {0, 1, 3, 127, 128, 500})
    void aRestartLimitAllowsThatManyRestarts(int limit) {
        Pid<Step> pid = system.spawn(Step.PROPS.supervisor(Supervisor.restart(limit, NEVER, Backoff.none())));
        run(spawn("watcher"), ctx -> ctx.watch(pid, _ -> events.note("stopped")));
        var crash = new Crash();

        IntStream.range(0, 2 * limit + 1).forEach(_ -> pid.tell(crash));

        events.expect("stopped");
        assertThat(system.stats().restarted()).isBetween((long) limit, limit < 128 ? limit : (long) (limit * 1.02));
    }

    @Test
    void failuresOlderThanTheWindowDoNotCount() {
        Pid<Step> pid = system.spawn(Step.PROPS.supervisor(Supervisor.restart(1, SOON, Backoff.none())));
        for (int i = 0; i < 3; i++) {
            pid.tell(new Crash());
            sync(pid);
            letTimersFire(SOON);
        }
        assertThat(system.stats().restarted()).isEqualTo(3);
    }

    @Test
    void theDefaultRestartsAtOnceThenBacksOffUpToASecondUntilAMessageIsHandled() {
        Pid<Step> pid = system.spawn(Step.PROPS.supervisor(failure -> {
            events.add(Supervisor.standard().decide(failure));
            return Decision.restart();
        }));
        IntStream.range(0, 40).forEach(_ -> pid.tell(new Crash()));
        pid.tell(Step.NOTHING);
        pid.tell(new Crash());

        List<Decision> decisions =
                events.next(40).stream().map(Decision.class::cast).toList();
        assertThat(Step.PROPS.definition.supervisor()).isSameAs(Supervisor.standard());
        assertThat(decisions).extracting(Decision::action).containsOnly(RESTART);
        assertThat(decisions.getFirst().delay()).isZero();
        assertThat(decisions.subList(0, 11)).extracting(Decision::delay).isSorted();
        assertThat(decisions.getLast().delay()).isBetween(Duration.ofMillis(800), Duration.ofSeconds(1));
        events.expect(Decision.restart());
    }

    @Test
    void exponentialBackoffDoublesWithinItsBounds() {
        Duration first = Duration.ofMillis(10);
        Duration max = Duration.ofSeconds(5);
        Backoff backoff = Backoff.exponential(first, max);

        assertThat(IntStream.rangeClosed(1, 4).mapToObj(n -> backoff.delay(n, 0).toMillis()))
                .containsExactly(10L, 20L, 40L, 80L);
        for (int attempt : new int[] {1, 9, 10, 63, 64, 65, 2_000, Integer.MAX_VALUE}) {
            assertThat(backoff.delay(attempt, 0)).isBetween(first, max).isLessThan(backoff.delay(attempt, 0.999));
            assertThat(backoff.delay(attempt, 0.999)).isBetween(first, max);
        }
        assertThat(Backoff.exponential(first, first).delay(3, 0.5)).isEqualTo(first);
        assertThat(Backoff.none().delay(3, 0.5)).isZero();
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void aSupervisorThatThrowsOrGivesNoDecisionStopsTheActor(boolean throwing) {
        Pid<Step> pid = system.spawn("a", events.lifecycle("a").supervisor(_ -> {
            if (throwing) {
                throw new AssertionError("a broken supervisor");
            }
            return null;
        }));

        pid.tell(new Crash());

        events.expect("a1 started", "a1 stopped");
        fails(ping(pid), AskException.Reason.STOPPED, false);
        logs.await("/user/a", "supervisor");
    }
}
