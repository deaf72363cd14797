package dev.troupe;

import static dev.troupe.fixture.Waits.NEVER;
import static dev.troupe.fixture.Waits.SOON;
import static dev.troupe.fixture.Waits.eventually;
import static dev.troupe.fixture.Waits.fails;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;
import static org.assertj.core.api.Assertions.catchThrowable;

import dev.troupe.fixture.Background;
import dev.troupe.fixture.Step;
import dev.troupe.fixture.Step.Crash;
import dev.troupe.fixture.Waits;
import dev.troupe.fixture.WithSystem;
import java.time.Duration;
import java.util.List;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;

/** Bad input gets an error that names the cause, at the call or through supervision, and breaks nothing. */
class BadInputTest extends WithSystem {
    private static final Duration NEGATIVE = Duration.ofMillis(-1);

    private static Arguments refused(String what, String mention, Step call) {
        return Arguments.argumentSet(what, mention, call);
    }

    static Stream<Arguments> nulls() {
        return Stream.of(
                refused("tell", "message", ctx -> ctx.self().tell(null)),
                refused("timed tell", "message", ctx -> ctx.self().tell(null, SOON)),
                refused("ask", "null", ctx -> ctx.self().ask(_ -> null)),
                refused("askAsync", "null", ctx -> ctx.self().askAsync(_ -> null, SOON)),
                refused(
                        "publish",
                        "message",
                        ctx -> ctx.system().topic("t", Step.class).publish(null)),
                refused("after", "message", ctx -> ctx.after("key", SOON, null)),
                refused("every", "message", ctx -> ctx.every("key", SOON, null)),
                refused("timer key", "key", ctx -> ctx.after(null, SOON, Step.NOTHING)),
                refused("piped work", "work", ctx -> ctx.pipe("key", null, (_, _) -> Step.NOTHING)),
                refused("pipe function", "null", ctx -> ctx.pipe("key", () -> 1, null)),
                refused("watch function", "null", ctx -> ctx.watch(ctx.self(), null)),
                refused("become", "null", ctx -> ctx.become(null)),
                refused("child name", "name", ctx -> ctx.spawn(null, Step.PROPS)),
                refused("top-level name", "name", ctx -> ctx.system().spawn(null, Step.PROPS)),
                refused("pool name", "name", ctx -> ctx.system().pool(null, Pool.roundRobin(1, Step.PROPS))),
                refused("factory", "factory", _ -> Props.of(null)),
                refused("supervisor", "supervisor", _ -> Step.PROPS.supervisor(null)),
                refused("entity props", "null", ctx -> ctx.system().entities("e", null)),
                refused(
                        "listener",
                        "listener",
                        ctx -> ctx.system().deadLetters().subscribe(null)));
    }

    static Stream<Arguments> illegalArguments() {
        return Stream.of(
                refused("no capacity", "capacity", _ -> Step.PROPS.mailbox(0)),
                refused("negative capacity", "-5", _ -> Step.PROPS.mailbox(-5)),
                refused("idle time", "idle", _ -> Step.PROPS.passivateAfter(Duration.ZERO)),
                refused("passivating a child", "entit", ctx -> ctx.spawn(Step.PROPS.passivateAfter(SOON))),
                refused(
                        "passivating a member",
                        "entit",
                        ctx -> ctx.pool("p", Pool.roundRobin(1, Step.PROPS.passivateAfter(SOON)))),
                refused("empty pool", "member", _ -> Pool.roundRobin(0, Step.PROPS)),
                refused("no period", "period", ctx -> ctx.every("key", Duration.ZERO, Step.NOTHING)),
                refused("restart delay", "delay", _ -> Decision.restart(NEGATIVE)),
                refused("restart limit", "maxRestarts", _ -> Supervisor.restart(-1, SOON, Backoff.none())),
                refused("restart window", "window", _ -> Supervisor.restart(1, Duration.ZERO, Backoff.none())),
                refused("backoff", "first <= max", _ -> Backoff.exponential(NEVER, SOON)),
                refused(
                        "ask timeout",
                        "askTimeout",
                        _ -> ActorSystem.builder("s").askTimeout(Duration.ZERO)),
                refused(
                        "close timeout",
                        "closeTimeout",
                        _ -> ActorSystem.builder("s").closeTimeout(NEGATIVE)),
                refused(
                        "stuck limit",
                        "stuckAfter",
                        _ -> ActorSystem.builder("s").stuckAfter(NEGATIVE)),
                refused(
                        "empty id",
                        "id",
                        ctx -> ctx.system().entities("e", _ -> Step.PROPS).get("")),
                refused("taken name", "\"a\" is taken", ctx -> ctx.system().spawn("a", Step.PROPS)),
                refused(
                        "type named as an actor",
                        "\"a\" is taken",
                        ctx -> ctx.system().entities("a", _ -> Step.PROPS)),
                refused(
                        "pool named as an actor",
                        "\"a\" is taken",
                        ctx -> ctx.system().pool("a", Pool.broadcast(1, Step.PROPS))),
                refused("actor named as a type", "\"e\" is taken", ctx -> {
                    ctx.system().entities("e", _ -> Step.PROPS);
                    ctx.system().spawn("e", Step.PROPS);
                }),
                refused("taken child name", "\"c\" is taken under /user/a", ctx -> {
                    ctx.spawn("c", Step.PROPS);
                    ctx.spawn("c", Step.PROPS);
                }),
                refused("topic class", "String", ctx -> {
                    ctx.system().topic("t", String.class);
                    ctx.system().topic("t", Integer.class);
                }));
    }

    private Throwable thrownBy(Step call) {
        Pid<Step> pid = spawn("a");
        Throwable thrown = in(pid, ctx -> catchThrowable(() -> call.run(ctx)));
        sync(pid);
        assertThat(system.stats().failed() + system.stats().deadLetters()).isZero();
        return thrown;
    }

    @ParameterizedTest
    @MethodSource("nulls")
    void aNullIsRefusedAtTheCall(String mention, Step call) {
        assertThat(thrownBy(call)).isInstanceOf(NullPointerException.class).hasMessageContaining(mention);
    }

    @ParameterizedTest
    @MethodSource("illegalArguments")
    void anIllegalArgumentIsRefusedAtTheCall(String mention, Step call) {
        assertThat(thrownBy(call)).isInstanceOf(IllegalArgumentException.class).hasMessageContaining(mention);
    }

    static Stream<String> malformedNames() {
        return Stream.of("", ".", "..", "a/b", "a b", "$1", "a\n", "a%2F", "x".repeat(256));
    }

    @ParameterizedTest
    @MethodSource("malformedNames")
    void aMalformedNameIsRefusedEverywhere(String name) {
        List<Step> uses = List.of(
                ctx -> ctx.spawn(name, Step.PROPS),
                _ -> system.spawn(name, Step.PROPS),
                _ -> system.pool(name, Pool.roundRobin(1, Step.PROPS)),
                _ -> system.entities(name, _ -> Step.PROPS),
                _ -> ActorSystem.create(name));
        Pid<Step> pid = spawn("a");

        for (Step use : uses) {
            assertThat(WithSystem.<Throwable>in(pid, ctx -> catchThrowable(() -> use.run(ctx))))
                    .isInstanceOf(IllegalArgumentException.class)
                    .hasMessageContaining("name");
        }
        assertThat(system.stats().actors()).isOne();
    }

    @Test
    void everyAllowedNameAndTheLargestCapacityWork() {
        sync(system.spawn("aZ09-_.:@+=~", Step.PROPS.mailbox(Integer.MAX_VALUE)));
        sync(spawn("x".repeat(255)));
    }

    @Test
    void ofSpawnsThatRaceForANameOneWins() {
        long spawned = IntStream.range(0, 4)
                .mapToObj(_ -> Background.start(() -> IntStream.range(0, 300)
                        .filter(n -> catchThrowable(() -> spawn("n" + n)) == null)
                        .count()))
                .toList()
                .stream()
                .mapToLong(Waits::done)
                .sum();

        assertThat(spawned).isEqualTo(300);
        eventually(() -> system.stats().actors() == 300);
    }

    @Test
    void aClosedSystemStartsNothing() {
        Pid<Step> entity = system.entities("e", _ -> Step.PROPS).get("1");
        system.close();

        assertThatIllegalStateException().isThrownBy(() -> spawn("a")).withMessageContaining("closed");
        assertThatIllegalStateException().isThrownBy(() -> system.spawn(Step.PROPS));
        assertThatIllegalStateException().isThrownBy(() -> system.pool("p", Pool.roundRobin(1, Step.PROPS)));
        assertThatIllegalStateException().isThrownBy(() -> system.entities("f", _ -> Step.PROPS));
        fails(ping(entity), AskException.Reason.STOPPED, false);
    }

    private Throwable crashOf(Supplier<Actor<Step>> factory) {
        Pid<Step> pid = system.spawn(Props.of(factory).supervisor(failure -> {
            events.add(failure.cause());
            return Decision.stop();
        }));
        fails(ping(pid), AskException.Reason.STOPPED, false);
        return (Throwable) events.next();
    }

    @Test
    void aFactoryThatThrowsOrReturnsNullIsACrash() {
        var cause = new IllegalStateException("no database");
        assertThat(crashOf(() -> {
                    throw cause;
                }))
                .isSameAs(cause);
        assertThat(crashOf(() -> null)).hasMessageContaining("factory");
    }

    private static final class Stateful extends Step.Runner {
        int count;

        @Override
        public void receive(Context<Step> ctx, Step step) throws Exception {
            count++;
            super.receive(ctx, step);
        }
    }

    @Test
    void aFactoryThatReturnsItsOldObjectAtARestartIsACrash() {
        var shared = new Stateful();
        Pid<Step> pid = system.spawn(Props.<Step>of(() -> shared).supervisor(failure -> {
            events.add(failure.cause());
            return failure.restarts() == 0 ? Decision.restart() : Decision.stop();
        }));

        pid.tell(new Crash());

        assertThat((Throwable) events.next(2).getLast()).hasMessageContaining("factory");
        assertThat(shared.count).isOne();
    }

    @Test
    void aFactoryThatGivesOneObjectToTwoActorsIsACrash() {
        var shared = new Stateful();
        Supplier<Actor<Step>> factory = () -> shared;
        sync(system.spawn(factory));

        assertThat(crashOf(factory)).hasMessageContaining("factory");
    }

    @Test
    void anObjectWithNoFieldsMayBeShared() {
        var stateless = new Step.Runner();
        Pid<Step> first = system.spawn(() -> stateless);
        first.tell(new Crash());

        sync(first);
        sync(system.spawn(() -> stateless));
    }
}
