package dev.troupe.durable;

import static dev.troupe.AskException.Reason.CRASHED;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.troupe.ActorSystem;
import dev.troupe.Pid;
import dev.troupe.Props;
import dev.troupe.Reply;
import dev.troupe.core.schedule.TaskScheduler;
import dev.troupe.core.spi.SystemRuntime;
import dev.troupe.durable.Diary.Call;
import dev.troupe.durable.Diary.Entries;
import dev.troupe.durable.Diary.Msg;
import dev.troupe.durable.Diary.Write;
import dev.troupe.durable.Diary.Written;
import java.io.IOException;
import java.lang.reflect.Proxy;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.atomic.AtomicReference;
import org.junit.jupiter.api.Test;

/** What a turn stores and lets out: D1, D2 and D8, and the limits on one call. */
class TurnTest extends OnBothStores {
    @Test
    void stateSurvivesAReopen() {
        assertThat(call("a", "one")).isEqualTo(1);
        assertThat(call("a", "two")).isEqualTo(2);
        assertThat(call("b", "other")).isEqualTo(1);
        reopen();

        assertThat(read("a")).containsExactly("one", "two");
        assertThat(call("b", "more")).isEqualTo(2);
        assertThat(read("never")).isEmpty();
    }

    @Test
    void d1_d5_anAskThatCrashesStoresAndSendsNothing() {
        var heard = new LinkedBlockingQueue<String>();
        Pid<String> plain = system.spawn(() -> (_, text) -> heard.add(text));
        diary.on("crash", (ctx, reply) -> {
            ctx.emit(new Written("lost"));
            ctx.entity(type, "b").tell(new Write("lost"));
            ctx.after("timer", Duration.ZERO, new Write("lost"));
            ctx.pipe("pipe", () -> heard.add("piped"), (_, _) -> new Write("lost"));
            plain.tell("lost");
            reply.send(1);
            throw new IOException("boom");
        });

        var before = callAsync(diaries.get("a"), "before");
        assertThat(failure(CRASHED, () -> call("a", "crash"))).hasRootCauseMessage("boom");

        assertThat(before.join()).isEqualTo(1);
        assertThat(read("a")).containsExactly("before");
        assertThat(read("b")).isEmpty();
        assertThat(store.rows("timer") + store.rows("mail")).isZero();
        system.close();
        assertThat(heard).isEmpty();
    }

    @Test
    void d2_repliesTellsAndPipesFollowTheCommit() throws Exception {
        var storedWhenHeard = new LinkedBlockingQueue<Long>();
        Pid<String> plain = system.spawn(() -> (_, _) -> storedWhenHeard.add(store.rows("journal")));
        diary.on("go", (ctx, reply) -> {
            plain.tell("now");
            reply.send(0);
            ctx.pipe("pipe", () -> storedWhenHeard.add(store.rows("journal")), (_, _) -> new Write("nothing"));
            Thread.sleep(50); // time for any of them to leave too soon
            ctx.emit(new Written("last"));
        });
        diary.on("nothing", (_, _) -> {});

        call("a", "go");

        assertThat(store.rows("journal")).isOne();
        assertThat(List.of(storedWhenHeard.take(), storedWhenHeard.take())).containsOnly(1L);
    }

    @Test
    void d2_askThrowsInADurableTurnAndNamesTheAlternatives() {
        diary.on("ask", (ctx, _) -> call(ctx.entity(type, "b"), "x"));

        assertThat(failure(CRASHED, () -> call("a", "ask")).getCause())
                .isInstanceOf(IllegalStateException.class)
                .hasMessageContainingAll("Tell it", "ctx.pipe");
    }

    @Test
    void g2_g5_tellsToAFullActorWaitAndKeepTheirOrder() throws Exception {
        var gate = new CountDownLatch(1);
        var heard = new CopyOnWriteArrayList<String>();
        Pid<String> slow = system.spawn(Props.<String>of(() -> (_, text) -> {
                    gate.await();
                    heard.add(text);
                })
                .mailbox(2));
        diary.on("flood", (_, reply) -> {
            numbers(100).forEach(slow::tell);
            reply.send(0);
        });

        call("a", "flood");
        assertThat(call("a", "still answers")).isOne();
        assertThat(system.backlog(slow)).isLessThanOrEqualTo(2);
        gate.countDown();

        eventually(() -> assertThat(heard).isEqualTo(numbers(100)));
    }

    @Test
    void g4_aKeptAskFailsWhenTheEntityRestarts() {
        diary.on("keep", (_, _) -> {});
        diary.on("crash", (_, _) -> {
            throw new IOException();
        });
        var kept = callAsync(diaries.get("a"), "keep");

        failure(CRASHED, () -> call("a", "crash"));

        assertThatThrownBy(kept::join).hasMessageContaining("/user/diary/a restarted");
    }

    @Test
    void g4_anAskCanBePassedThroughTheStore() {
        diary.on("forward", (ctx, reply) -> ctx.entity(type, "b").tell(new Call("at b", reply)));
        diary.on("forward to a crash", (ctx, reply) -> ctx.entity(type, "b").tell(new Call("crash", reply)));
        diary.on("crash", (_, _) -> {
            throw new IOException("boom");
        });

        assertThat(call("a", "forward")).isOne();
        assertThat(failure(CRASHED, () -> call("a", "forward to a crash"))).hasRootCauseMessage("boom");
    }

    @Test
    void g1_aContextIsUselessAfterItsTurn() {
        var leaked = new AtomicReference<DurableContext<Msg, Written, Entries>>();
        diary.on("leak", (ctx, reply) -> {
            leaked.set(ctx);
            reply.send(0);
        });
        diary.on("use", (_, _) -> leaked.get().emit(new Written("late")));
        call("a", "leak");

        assertThatIllegalStateException().isThrownBy(leaked.get()::state).withMessageContaining("outside its turn");
        assertThat(failure(CRASHED, () -> call("a", "use")).getCause()).hasMessageContaining("outside its turn");
        assertThat(leaked.get().self()).isEqualTo(diaries.get("a"));
    }

    @Test
    void g9_aTraceFollowsMailTimersAndPipesAcrossAReopen() {
        String trace = "0af7651916cd43dd8448eb211c80319c";
        diary.on("mail", (ctx, _) -> ctx.after("timer", Duration.ofMillis(1), new Write("timer")));
        diary.on("timer", (ctx, _) -> ctx.pipe("pipe", () -> 1, (_, _) -> new Write("piped")));
        diary.on("piped", (ctx, _) -> ctx.emit(new Written(ctx.traceId())));
        reopenAsClient();
        system.traced(trace, () -> diaries.get("a").tell(new Write("mail")));
        reopen();

        eventually(() -> assertThat(history("a")).containsExactly(trace));
    }

    @Test
    void anyUnicodeTextIsAnId() {
        List<String> ids = List.of(
                "\0",
                "\0a",
                "\1",
                "\1\2",
                "'; DROP TABLE troupe_journal; --",
                "A",
                "a",
                "a/b",
                "{\"x\",NULL}",
                "é",
                "🎭".repeat(255));
        for (String id : ids) {
            assertThat(diaries.get(id).withId(id).tell(new Write(id))).isTrue();
            assertThat(call(id, "second")).isEqualTo(2);
        }
        reopen();

        assertThat(diaries.ids("", 100)).isEqualTo(ids);
        assertThat(diaries.ids("\0a", 2)).containsExactly("\1", "\1\2");
        assertThat(ids).allSatisfy(id -> assertThat(read(id)).containsExactly(id, "second"));
        for (String bad : List.of("", "x".repeat(256), "\uD83C")) {
            assertThatIllegalArgumentException().isThrownBy(() -> diaries.get(bad));
            assertThatIllegalArgumentException()
                    .isThrownBy(() -> diaries.get("a").withId(bad));
        }
    }

    @Test
    void whatIsTooLargeFailsOnlyItsOwnCall() {
        String huge = "x".repeat(5 << 20);
        String large = "x".repeat(3 << 20);
        var neighbour = callAsync(diaries.get("a"), "small");

        assertThatIllegalArgumentException().isThrownBy(() -> diaries.get("a").tell(new Write(huge)));
        assertThat(failure(CRASHED, () -> call("a", huge)).getCause()).isInstanceOf(IllegalArgumentException.class);

        assertThat(neighbour.join()).isOne();
        assertThat(diaries.get("a").tell(new Write(large))).isTrue();
        assertThat(call("a", "last")).isEqualTo(3);
        reopen();
        assertThat(read("a").stream().map(String::length)).containsExactly(5, 3 << 20, 4);
    }

    @Test
    void d8_eventsMayHoldADurablePidButNoOther() {
        record Linked(DurablePid<Msg> friend) {}
        record Plain(Pid<String> listener) {}
        record Link(DurablePid<Msg> friend, Reply<DurablePid<Msg>> previous) {}
        final class Linker implements DurableActor<Link, Linked, Linked> {
            @Override
            public Linked initial() {
                return new Linked(null);
            }

            @Override
            public Linked apply(Linked state, Linked event) {
                return event;
            }

            @Override
            public void receive(DurableContext<Link, Linked, Linked> ctx, Link link) {
                link.previous().send(ctx.state().friend());
                ctx.emit(new Linked(link.friend()));
            }
        }
        var linkers = EntityType.of("linker", Link.class, Linked.class, Linked.class, Linker::new);
        durable.entities(linkers).get("l").<DurablePid<Msg>>ask(reply -> new Link(diaries.get("friend"), reply));
        reopen();

        DurablePid<Msg> friend = durable.entities(linkers).get("l").ask(reply -> new Link(null, reply));

        assertThat(friend).isEqualTo(diaries.get("friend"));
        assertThat(call(friend, "hello")).isOne();
        assertThat(Durable.verify(store.store(), linkers)).isEmpty();
        assertThatIllegalArgumentException()
                .isThrownBy(
                        () -> durable.entities(EntityType.of("bad", Msg.class, Plain.class, Entries.class, () -> null)))
                .withMessageContaining("listener");
    }

    @Test
    void aPipeWhoseThreadCannotStartEndsWithThatFailure() {
        system.close();
        system = SystemRuntime.create(ActorSystem.builder("test"), usual -> {
            TaskScheduler real = usual.get();
            return (TaskScheduler) Proxy.newProxyInstance(
                    TaskScheduler.class.getClassLoader(),
                    new Class<?>[] {TaskScheduler.class},
                    (_, method, arguments) -> {
                        if (method.getName().equals("fork") && isStartingAPipe()) {
                            throw new OutOfMemoryError("no thread");
                        }
                        return method.invoke(real, arguments);
                    });
        });
        open();
        diary.on("pipe", (ctx, _) -> ctx.pipe("key", () -> "ran", (_, error) -> new Write(error.getMessage())));

        diaries.get("a").tell(new Write("pipe"));

        eventually(() -> assertThat(history("a")).containsExactly("no thread"));
    }

    private static boolean isStartingAPipe() {
        return StackWalker.getInstance()
                .walk(frames -> frames.anyMatch(frame -> frame.getClassName().endsWith(".entity.Pipe")));
    }
}
