package dev.troupe;

import static dev.troupe.fixture.Waits.NEVER;
import static dev.troupe.fixture.Waits.SOON;
import static dev.troupe.fixture.Waits.done;
import static dev.troupe.fixture.Waits.eventually;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.troupe.core.schedule.TaskScheduler;
import dev.troupe.core.spi.SystemRuntime;
import dev.troupe.core.spi.mail.LocalActor;
import dev.troupe.core.spi.mail.MailContext;
import dev.troupe.core.spi.thread.Clock;
import dev.troupe.fixture.Step;
import dev.troupe.fixture.WithSystem;
import java.lang.reflect.Proxy;
import java.time.Instant;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Function;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** A thread's stack overflows at a chosen call into the scheduler, in the middle of one of the runtime's steps. */
class OverflowTest extends WithSystem {
    /** What the next call of a method does instead, given its arguments. */
    private final Map<String, Function<Object[], Object>> next = new ConcurrentHashMap<>();

    @BeforeEach
    void interceptTheScheduler() {
        system.close();
        system = SystemRuntime.create(ActorSystem.builder("test").stuckAfter(SOON), usual -> {
            var real = usual.get();
            return (TaskScheduler) Proxy.newProxyInstance(
                    TaskScheduler.class.getClassLoader(),
                    new Class<?>[] {TaskScheduler.class},
                    (_, method, arguments) -> {
                        Function<Object[], Object> instead = next.remove(method.getName());
                        return instead != null ? instead.apply(arguments) : method.invoke(real, arguments);
                    });
        });
    }

    private void overflowIn(String method) {
        next.put(method, _ -> {
            throw new StackOverflowError();
        });
    }

    private Pid<Step> idleActor() {
        Pid<Step> actor = system.spawn(events.lifecycle("a"));
        events.expect("a1 started");
        eventually(((LocalActor<?>) actor)::isIdle);
        return actor;
    }

    @Test
    void g3_aMessageIsHandledThoughItsSenderCouldNotWakeTheActor() {
        Pid<Step> actor = idleActor();
        overflowIn("activate");

        assertThatThrownBy(() -> actor.tell(events.note("mail"))).isInstanceOf(StackOverflowError.class);

        events.expect("mail");
    }

    @Test
    void g8_anActorStopsThoughItsStopperCouldNotWakeIt() {
        Pid<Step> actor = idleActor();
        overflowIn("activate");

        assertThatThrownBy(() -> system.stop(actor)).isInstanceOf(StackOverflowError.class);

        events.expect("a1 stopped");
    }

    @Test
    void g8_anActorRestartsThoughItsPipeNeverGotAThread() {
        Pid<Step> actor = idleActor();
        overflowIn("fork");

        actor.tell(ctx -> ctx.pipe("work", () -> 1, (_, _) -> Step.NOTHING));

        events.expect("a1 stopped", "a2 started");
    }

    @Test
    void g4_theDeadlineCompletesAFutureThatItsAnswererCouldNot() {
        Pid<Step> actor = idleActor();
        var deadline = new CompletableFuture<Runnable>();
        var reply = new CompletableFuture<Reply<String>>();
        var clock = new Clock() {
            @Override
            public long nanoTime() {
                return 0;
            }

            @Override
            public Instant now() {
                return Instant.EPOCH;
            }

            @Override
            public Alarm schedule(long delayNanos, Runnable action) {
                deadline.complete(action);
                return () -> events.add("cancelled");
            }
        };
        next.put("timeouts", new Function<>() {
            @Override
            public Object apply(Object[] arguments) {
                next.put("timeouts", this);
                return clock;
            }
        });
        CompletableFuture<String> answer = actor.askAsync(made -> _ -> reply.complete(made), NEVER);
        next.remove("timeouts");
        overflowIn("fork");
        assertThatThrownBy(() -> done(reply).send("pong")).isInstanceOf(StackOverflowError.class);
        events.expectNoMore();

        done(deadline).run();

        assertThat(done(answer)).isEqualTo("pong");
    }

    @Test
    void g4_callbacksAllRunThoughNoSecondThreadCanBeStarted() {
        MailContext mailContext = SystemRuntime.of(system).mailContext();
        var firstThread = new CompletableFuture<Runnable>();
        next.put("fork", arguments -> {
            firstThread.complete((Runnable) arguments[0]);
            return Thread.currentThread();
        });
        mailContext.callBack(() -> events.add("first"));
        mailContext.callBack(() -> events.add("second"));
        overflowIn("fork");

        done(firstThread).run();

        events.expect("first", "second");
    }

    @Test
    void aPipeThatCouldNotStartDoesNotHoldUpPassivation() {
        Props<Step> props = Step.PROPS.supervisor(_ -> Decision.resume()).passivateAfter(SOON);

        system.entities("idle", _ -> props).get("e").tell(ctx -> {
            overflowIn("fork");
            ctx.pipe("key", () -> "result", (_, _) -> events.note("arrived"));
        });

        eventually(() -> system.stats().failed() == 1 && system.stats().actors() == 0);
    }
}
