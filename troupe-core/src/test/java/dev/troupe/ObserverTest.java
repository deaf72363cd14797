package dev.troupe;

import static dev.troupe.AskException.Reason.CRASHED;
import static dev.troupe.fixture.Waits.NEVER;
import static dev.troupe.fixture.Waits.done;
import static dev.troupe.fixture.Waits.fails;
import static org.assertj.core.api.Assertions.assertThat;

import dev.troupe.core.spi.SystemRuntime;
import dev.troupe.core.spi.mail.Observer;
import dev.troupe.core.spi.mail.Target;
import dev.troupe.core.spi.metrics.Meter;
import dev.troupe.core.spi.trace.Trace;
import dev.troupe.fixture.Step;
import dev.troupe.fixture.WithSystem;
import java.lang.reflect.Proxy;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.junit.jupiter.api.Named;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** G3, G8: whatever watches a system may throw from any of its methods, and only the log shows it. */
class ObserverTest extends WithSystem {
    private static <T> T throwing(Class<T> type) {
        Object identity = new Object();
        return type.cast(Proxy.newProxyInstance(
                type.getClassLoader(), new Class<?>[] {type}, (_, method, arguments) -> {
                    if (method.getDeclaringClass() == Object.class) {
                        return method.invoke(identity, arguments);
                    }
                    throw new NoClassDefFoundError("a broken library");
                }));
    }

    static Stream<Named<Consumer<SystemRuntime>>> brokenObservers() {
        Observer leaving = new Observer() {
            @Override
            public Runnable entering(Target<?> actor, Trace trace) {
                return throwing(Runnable.class);
            }
        };
        return Stream.of(
                Named.of(
                        "an observer",
                        systemRuntime -> systemRuntime.mailContext().observe(throwing(Observer.class))),
                Named.of(
                        "the end of a hook",
                        systemRuntime -> systemRuntime.mailContext().observe(leaving)),
                Named.of(
                        "an observer of crashes",
                        systemRuntime -> systemRuntime.observeCrashes(throwing(Observer.class))),
                Named.of(
                        "a meter's listener",
                        systemRuntime -> Meter.of(systemRuntime.mailContext()).add(throwing(Meter.Listener.class))));
    }

    @ParameterizedTest
    @MethodSource("brokenObservers")
    void anActorLivesAsIfNobodyWatched(Consumer<SystemRuntime> attach) {
        attach.accept(SystemRuntime.of(system));
        Pid<Step> actor = system.spawn(events.lifecycle("a"));

        actor.tell(events.note("mail"));
        fails(actor.askAsync(_ -> new Step.Crash(), NEVER), CRASHED, true);
        actor.tell(ctx -> ctx.pipe("work", () -> "piped", (result, _) -> events.note(result)));
        events.expect("a1 started", "mail", "a1 stopped", "a2 started", "piped");
        sync(actor);
        done(system.stop(actor));

        events.expect("a2 stopped");
        assertThat(system.stats().failed()).isEqualTo(1);
        assertThat(system.deadLetters().count()).isEqualTo(1);
        logs.await("ERROR", "a broken library");
    }

    @Test
    void anObserverCanBeRemoved() {
        var observer = new Observer() {};
        SystemRuntime.of(system).mailContext().observe(observer);

        SystemRuntime.of(system).mailContext().unobserve(observer);

        assertThat(SystemRuntime.of(system).mailContext().observer()).isNull();
    }
}
