package dev.troupe;

import static dev.troupe.fixture.Waits.NEVER;
import static dev.troupe.fixture.Waits.SOON;
import static dev.troupe.fixture.Waits.done;
import static dev.troupe.fixture.Waits.eventually;
import static dev.troupe.fixture.Waits.fails;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowable;

import dev.troupe.core.spi.EntityTable;
import dev.troupe.fixture.Background;
import dev.troupe.fixture.Gate;
import dev.troupe.fixture.Step;
import dev.troupe.fixture.Step.Crash;
import dev.troupe.fixture.Step.Keep;
import dev.troupe.fixture.Step.StashOnce;
import dev.troupe.fixture.Waits;
import dev.troupe.fixture.WithSystem;
import java.time.Duration;
import java.util.ArrayList;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

class EntityTest extends WithSystem {
    private Pid<Step> entity(Props<Step> props) {
        return system.entities("e", _ -> props).get("1");
    }

    @Test
    void anEntityIsStartedByItsFirstMessageAndAddressedByItsId() {
        Entities<Step> orders = system.entities("orders", events::lifecycle);
        Pid<Step> pid = orders.get("o-17:");
        assertThat(pid.path()).isEqualTo("/user/orders/o-17:");
        assertThat(pid).isEqualTo(orders.get("o-17:")).hasSameHashCodeAs(orders.get("o-17:"));
        assertThat(pid)
                .isNotEqualTo(orders.get("o-18"))
                .isNotEqualTo(system.entities("other", events::lifecycle).get("o-17:"));
        assertThat(system.stats().actors()).isZero();

        assertThat((Object) in(pid, Context::self)).isEqualTo(pid);
        sync(orders.get("o-17:"));

        events.expect("o-17:1 started");
        events.expectNoMore();
    }

    @ParameterizedTest
    @ValueSource(strings = {"a/b", "..", "ann@example.com", "a b", "日本", "line\nbreak"})
    void anyTextIsAnIdAndStaysOneSegmentOfThePath(String id) {
        Pid<Step> pid = system.entities("e", given -> {
                    events.add(given);
                    return Step.PROPS;
                })
                .get(id);

        sync(pid);

        events.expect(id);
        assertThat(pid.path()).matches("/user/e/[^/\n]+");
    }

    @Test
    void sendersThatRaceStartOneInstance() {
        var instances = new AtomicInteger();
        Entities<Step> entities = system.entities(
                "e",
                _ -> Props.of(() -> {
                    instances.incrementAndGet();
                    return new Step.Runner();
                }));

        IntStream.range(0, 4)
                .mapToObj(_ -> Background.start(() -> IntStream.range(0, 1_000)
                        .allMatch(n -> entities.get("id" + n).tell(Step.NOTHING))))
                .toList()
                .forEach(Waits::done);
        system.close();

        assertThat(instances).hasValue(1_000);
        assertThat(system.stats().handled()).isEqualTo(4_000);
    }

    @Test
    void anIdleEntityIsPassivatedAndItsNextMessageStartsItAgain() {
        Pid<Step> pid = entity(events.passivating("a", SOON));

        pid.tell(events.note("first"));
        events.expect("a1 started", "first", "a1 stopped");
        eventually(() -> system.stats().actors() == 0);

        pid.tell(events.note("second"));
        events.expect("a2 started", "second", "a2 stopped");
    }

    @Test
    void mailThatArrivesDuringPassivationWaitsForTheNextInstance() {
        Gate gate = gate();
        Pid<Step> pid = entity(Props.<Step>of(() -> new Step.Runner() {
                    @Override
                    public void started(Context<Step> ctx) {
                        events.add("started");
                    }

                    @Override
                    public void stopped(Context<Step> ctx) throws InterruptedException {
                        gate.pass();
                        events.add("stopped");
                    }
                })
                .passivateAfter(SOON));
        pid.tell(Step.NOTHING);
        gate.entered();

        assertThat(pid.tell(events.note("mail"))).isTrue();
        gate.open();

        events.expect("started", "stopped", "started", "mail");
    }

    enum Business {
        STASH,
        OPEN_ASK,
        TIMER,
        PIPE,
        WATCH,
        CHILD
    }

    @ParameterizedTest
    @EnumSource(Business.class)
    void anEntityWithUnfinishedBusinessIsPassivatedOnlyOnceThatEnds(Business business) {
        Pid<Step> pid = entity(events.passivating("a", Duration.ofMillis(1)));
        Pid<Step> other = spawn("other");
        Gate work = gate();
        Runnable finish = switch (business) {
            case STASH -> {
                pid.tell(new StashOnce(Step.NOTHING));
                yield () -> pid.tell(Context::unstashAll);
            }
            case OPEN_ASK -> {
                var ask = pid.askAsync(Keep::new, NEVER);
                yield () -> ask.cancel(false);
            }
            case TIMER -> {
                pid.tell(ctx -> ctx.after("key", NEVER, Step.NOTHING));
                yield () -> pid.tell(ctx -> ctx.cancel("key"));
            }
            case PIPE -> {
                pid.tell(ctx -> ctx.pipe("key", () -> catchThrowable(work::pass), (_, _) -> Step.NOTHING));
                yield work::open;
            }
            case WATCH -> {
                pid.tell(ctx -> ctx.watch(other, _ -> Step.NOTHING));
                yield () -> system.stop(other);
            }
            case CHILD -> {
                Pid<Step> child = child(pid, "child", Step.PROPS);
                yield () -> system.stop(child);
            }
        };
        events.expect("a1 started");
        letTimersFire(SOON);
        sync(pid);
        events.expectNoMore();

        finish.run();

        events.expect("a1 stopped");
    }

    @Test
    void anEntityThatStopsItselfHandsItsQueuedMailToTheNextInstance() {
        Pid<Step> pid = entity(events.lifecycle("a"));
        Gate gate = hold(pid);
        pid.tell(Context::stop);
        pid.tell(events.note("queued"));

        gate.open();

        events.expect("a1 started", "a1 stopped", "a2 started", "queued");
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void aStoppedEntityNeverOverlapsItsSuccessor(boolean poison) {
        Pid<Step> pid = entity(events.lifecycle("a"));
        Gate gate = hold(pid);
        var stopped = poison ? system.poison(pid) : system.stop(pid);
        var sender = Background.start(() -> pid.tell(events.note("mail")));

        gate.open();
        done(stopped);
        if (!done(sender)) {
            pid.tell(events.note("mail"));
        }

        events.expect("a1 started", "a1 stopped", "a2 started", "mail");
    }

    @Test
    void stoppingAnEntityThatIsNotRunningDoesNotStartIt() {
        Pid<Step> pid = entity(events.lifecycle("a"));

        done(system.stop(pid));
        done(system.poison(pid));

        assertThat(system.backlog(pid)).isZero();
        system.close();
        events.expectNoMore();
    }

    @Test
    void anEntityStoppedByItsSupervisorStartsAgain() {
        Pid<Step> pid = entity(events.lifecycle("a").supervisor(_ -> Decision.stop()));
        run(pid, Step.NOTHING);
        run(spawn("watcher"), ctx -> ctx.watch(pid, _ -> events.note("watched")));

        pid.tell(new Crash());
        events.expect("a1 started", "a1 stopped", "watched");

        sync(pid);
        events.expect("a2 started");
    }

    @Test
    void propsThatCannotBeMadeFailTheSendAndNotTheEntity() {
        var attempts = new AtomicInteger();
        var cause = new IllegalStateException("no such customer");
        Pid<Step> pid = system.<Step>entities("e", _ -> switch (attempts.incrementAndGet()) {
                    case 1 -> throw cause;
                    case 2 -> null;
                    default -> Step.PROPS;
                })
                .get("1");

        assertThat(pid.tell(Step.NOTHING)).isFalse();
        assertThat(deadLetter(Step.NOTHING, DeadLetter.Reason.CRASHED).cause()).isSameAs(cause);
        assertThat(fails(ping(pid), AskException.Reason.CRASHED, false).getCause())
                .hasMessageContaining("null");
        sync(pid);
    }

    @Test
    void anAttachmentOutlivesRestarts() {
        EntityTable<Step> table = system.tree.entities("noted", StringBuilder::new, _ -> Step.PROPS);
        sync(table.get("a"));
        StringBuilder before = table.live().find("a").attachment(StringBuilder.class);
        table.get("a").tell(new Step.Crash());
        sync(table.get("a"));
        assertThat(table.live().find("a").attachment(StringBuilder.class))
                .isSameAs(before)
                .hasToString("a");
    }

    @Test
    void aVisitMeetsEveryStayingEntityOnceWhileWholePagesLeave() {
        EntityTable<Step> table = system.tree.entities("many", _ -> Step.PROPS);
        IntStream.range(0, 4000).forEach(id -> table.get("" + id).tell(Step.NOTHING));
        var seen = new ArrayList<Integer>();
        table.live().visit(actor -> {
            if (seen.isEmpty()) {
                IntStream.range(1000, 4000).forEach(id -> system.poison(table.get("" + id)));
                eventually(() -> table.live().size() == 1000);
            }
            return seen.add(Integer.valueOf(actor.name()));
        });
        assertThat(seen)
                .doesNotHaveDuplicates()
                .containsAll(IntStream.range(0, 1000).boxed().toList());
    }
}
