package dev.troupe.durable;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.troupe.AskException.Reason;
import dev.troupe.Pid;
import dev.troupe.Reply;
import dev.troupe.core.spi.mail.Ask;
import dev.troupe.durable.Diary.Call;
import dev.troupe.durable.Diary.Greet;
import dev.troupe.durable.Diary.Msg;
import dev.troupe.durable.Diary.Write;
import dev.troupe.durable.Diary.Written;
import dev.troupe.durable.codec.Codec;
import dev.troupe.durable.codec.References;
import dev.troupe.durable.spi.DurableExtension;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicReference;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** Replies that come from somewhere other than the handler that got the ask. */
class LateReplyTest extends OnBothStores {
    private final CompletableFuture<Reply<Integer>> passed = new CompletableFuture<>();
    private final AtomicInteger helpers = new AtomicInteger();
    private Pid<Msg> helper;

    @BeforeEach
    void passAsksToASilentHelper() {
        helper = system.spawn(() -> {
            helpers.incrementAndGet();
            return (_, message) -> passed.complete(((Call) message).reply()); // a Write crashes it
        });
        diary.on("pass on", (_, reply) -> helper.tell(new Call("help", reply)));
    }

    private Pid<Msg> once() {
        return diaries.get("a").withId("once");
    }

    @Test
    void d2_whatAPipesFunctionSendsIsLostWithItsTurn() {
        diary.on(
                "work",
                (ctx, reply) -> ctx.pipe("work", () -> "crash", (text, _) -> {
                    reply.send(1);
                    diaries.get("b").tell(new Write("too early"));
                    return new Write(text);
                }));
        diary.on("crash", (_, _) -> {
            throw new IllegalStateException("a bad outcome");
        });

        failure(Reason.CRASHED, () -> call("a", "work"));
        assertThat(read("b")).isEmpty();
    }

    @Test
    void d2_whatAPipesFunctionSendsLeavesWithItsTurn() {
        diary.on(
                "work",
                (ctx, reply) -> ctx.pipe("work", () -> "done", (text, _) -> {
                    reply.send(7);
                    return new Write(text);
                }));

        assertThat(call("a", "work")).isEqualTo(7);
        assertThat(history("a")).containsExactly("done");
    }

    @Test
    void d2_d4_aReplyFromTheHandlersOwnThreadWaitsForTheTurn() {
        var leftEarly = new AtomicBoolean();
        diary.on("pay", (ctx, reply) -> {
            ctx.emit(new Written("pay"));
            Thread.ofPlatform().start(() -> reply.send(7)).join();
            leftEarly.compareAndSet(false, reply.isDone());
        });

        assertThat(call("b", "pay")).isEqualTo(7);
        assertThat(call(once(), "pay")).isEqualTo(7);
        assertThat(leftEarly).isFalse();
        reopen();
        assertThat(call(once(), "pay")).isEqualTo(7);
        assertThat(history("a")).containsExactly("pay");
    }

    @Test
    void d2_aReplyFromTheHandlersOwnThreadIsLostWithTheTurn() {
        diary.on("pay", (_, reply) -> {
            Thread.ofPlatform().start(() -> reply.send(7)).join();
            throw new IllegalStateException("after the reply");
        });

        failure(Reason.CRASHED, () -> call(once(), "pay"));
        assertThat(store.rows("message_id")).isZero();
    }

    @Test
    void d4_aReplyAfterADeleteDoesNotBringItsIdBack() {
        var first = callAsync(once(), "pass on");
        Reply<Integer> reply = passed.join();
        system.stop(diaries.get("a")).join(); // so that the entity which is deleted knows nothing of the ask
        diaries.delete("a");
        reply.send(7);

        assertThat(first.join()).isEqualTo(7);
        assertThat(store.rows("message_id")).isZero();
        assertThat(call(once(), "other content")).isEqualTo(1);
    }

    @Test
    void g4_aRepeatFailsWhenTheHolderOfTheFirstAskStops() {
        var first = callAsync(once(), "pass on");
        passed.join();

        assertThatARepeatFailsWithTheHelper();
        assertThatThrownBy(first::join).hasMessageContaining("STOPPED");
    }

    @Test
    void g4_aRepeatFailsWhenTheHolderOfAnAskThatTimedOutStops() {
        timeOutTheFirstAsk("pass on");

        assertThatARepeatFailsWithTheHelper();
    }

    @Test
    void g4_d4_aRepeatFailsWhenTheHolderOfAnAskThatTimedOutRestarts() {
        timeOutTheFirstAsk("pass on");
        var repeat = waitingRepeat("pass on");
        helper.tell(new Write("crash"));
        assertThatThrownBy(repeat::join).hasMessageContainingAll("CRASHED", "restarted");
    }

    @Test
    void g4_d4_aRepeatFailsAtOnceIfThatHolderHasRestartedAlready() {
        timeOutTheFirstAsk("pass on");
        helper.tell(new Write("crash"));
        eventually(() -> assertThat(helpers).as("instances").hasValue(2));
        assertThat(failure(Reason.FAILED, () -> call(once(), "pass on"))).hasMessageContaining("has taken effect");
    }

    @Test
    void g4_d4_aRepeatFailsWhenADurableHolderOfAnAskThatTimedOutRestarts() {
        diary.on("to b", (ctx, reply) -> ctx.entity(type, "b").tell(new Call("keep", reply)));
        diary.on("keep", (_, reply) -> passed.complete(reply));
        diary.on("crash", (_, _) -> {
            throw new IllegalStateException("b restarts");
        });
        timeOutTheFirstAsk("to b");
        var repeat = waitingRepeat("to b");
        failure(Reason.CRASHED, () -> call("b", "crash"));
        assertThatThrownBy(repeat::join).hasMessageContainingAll("CRASHED", "/user/diary/b restarted");
    }

    @Test
    void anAskThatTimedOutKeepsNoEntityInMemory() {
        type = type.passivateAfter(Duration.ofMillis(10));
        reopen();
        diary.on("keep", (_, reply) -> passed.complete(reply));
        timeOutTheFirstAsk("keep");
        eventually(
                () -> assertThat(system.stats().actors()).as("the helper alone").isOne());
    }

    @Test
    void d4_storedMailStillLeadsToAnAskThatTimedOut() {
        timeOutTheFirstAsk("pass on");
        References references = DurableExtension.of(durable).references();
        Codec<Msg> codec = Codec.forMessages(Msg.class);
        byte[] stored = codec.encode(new Call("later", passed.join()), references);
        for (int i = 0; i < 1100; i++) { // enough to have the references pruned
            codec.encode(new Greet(system.spawn(() -> (_, _) -> {})), references);
        }

        assertThat(((Call) codec.decode(stored, references)).reply()).isSameAs(passed.join());
    }

    private void timeOutTheFirstAsk(String text) {
        var _ = callAsync(once(), text);
        ((Ask<?>) passed.join()).abort(Reason.TIMEOUT, "no answer in time", null);
    }

    private CompletableFuture<Integer> waitingRepeat(String text) {
        var repeat = callAsync(once(), text);
        read("a");
        assertThat(repeat).isNotDone();
        return repeat;
    }

    private void assertThatARepeatFailsWithTheHelper() {
        var repeat = waitingRepeat("pass on");
        system.stop(helper).join();
        assertThatThrownBy(repeat::join).hasMessageContaining("STOPPED");
    }

    @Test
    void theCauseOfAFailedReplyIsPrintedOnlyByTheThreadThatGaveIt() {
        var stranger = new AtomicReference<Thread>();
        diary.on("refuse", (_, reply) -> {
            Thread handler = Thread.currentThread();
            reply.fail(new IllegalStateException() {
                @Override
                public String getLocalizedMessage() {
                    if (!Thread.currentThread().equals(handler)) {
                        stranger.set(Thread.currentThread());
                    }
                    return "no";
                }
            });
        });

        assertThat(failure(Reason.FAILED, () -> call(once(), "refuse")).getMessage())
                .endsWith(": no");
        assertThat(stranger.get()).isNull();
    }
}
