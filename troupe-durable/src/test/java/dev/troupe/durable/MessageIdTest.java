package dev.troupe.durable;

import static dev.troupe.AskException.Reason.CRASHED;
import static dev.troupe.AskException.Reason.FAILED;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import dev.troupe.Pid;
import dev.troupe.Reply;
import dev.troupe.durable.Diary.Call;
import dev.troupe.durable.Diary.Msg;
import dev.troupe.durable.Diary.Write;
import dev.troupe.durable.Diary.Written;
import dev.troupe.durable.records.StoredName;
import java.io.IOException;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Executors;
import java.util.concurrent.LinkedBlockingQueue;
import org.junit.jupiter.api.Test;

/** D4: a message id takes effect once. */
class MessageIdTest extends OnBothStores {
    private Pid<Msg> withId(String messageId) {
        return diaries.get("a").withId(messageId);
    }

    @Test
    void aRepeatedAskGetsTheFirstReplyAcrossAReopen() {
        assertThat(call(withId("m"), "once")).isOne();
        call("a", "other");
        assertThat(call(withId("m"), "once")).isOne();
        reopen();

        assertThat(call(withId("m"), "once")).isOne();
        assertThat(read("a")).containsExactly("once", "other");
    }

    @Test
    void repeatsThatRaceEachOtherTakeEffectOnce() {
        var replies = new ConcurrentHashMap<String, Set<Integer>>();
        try (var callers = Executors.newVirtualThreadPerTaskExecutor()) {
            for (int caller = 0; caller < 16; caller++) {
                callers.execute(() -> {
                    for (String n : numbers(200)) {
                        replies.computeIfAbsent(n, _ -> ConcurrentHashMap.newKeySet())
                                .add(call(withId(n), n));
                    }
                });
            }
        }

        assertThat(read("a")).isEqualTo(numbers(200));
        assertThat(replies)
                .hasSize(200)
                .allSatisfy((n, got) -> assertThat(got).containsExactly(Integer.parseInt(n) + 1));
    }

    @Test
    void noIdIsMistakenForThatOfAnUndo() {
        diary.on("id", (ctx, _) -> ctx.emit(new Written(ctx.messageId())));
        List<String> ids = List.of("m", "m\0undo", "m" + "\0".repeat(250) + "undo");

        ids.forEach(id -> withId(id).tell(new Write("id")));

        assertThat(read("a")).isEqualTo(ids);
    }

    @Test
    void anIdBelongsToOneEntityAndOneTypeOfMessage() {
        call(withId("m"), "ask");
        withId("m").tell(new Write("tell"));
        call(diaries.get("b").withId("m"), "elsewhere");

        assertThat(read("a")).containsExactly("ask", "tell");
        assertThat(read("b")).containsExactly("elsewhere");
    }

    @Test
    void theSameIdWithOtherContentIsAnError() {
        call(withId("ask"), "first");
        assertThat(failure(FAILED, () -> call(withId("ask"), "second"))).hasMessageContaining("different content");

        diary.on("send twice", (ctx, _) -> {
            ctx.self().withId("send").tell(new Write("third"));
            ctx.self().withId("send").tell(new Write("fourth"));
        });
        reopenAsClient();
        assertThat(withId("tell").tell(new Write("send twice"))).isTrue();
        assertThat(withId("tell").tell(new Write("send twice"))).isTrue();
        assertThatIllegalArgumentException()
                .isThrownBy(() -> withId("tell").tell(new Write("else")))
                .withMessageContaining("different content");
        reopen();

        eventually(() -> assertThat(diaries.deadLetters(0, 10)).hasSize(1));
        assertThat(read("a")).containsExactly("first", "third");
    }

    @Test
    void anAskThatCrashedMayBeTriedAgain() {
        diary.on("flaky", (_, _) -> {
            throw new IOException();
        });
        failure(CRASHED, () -> call(withId("m"), "flaky"));
        diary.forget("flaky");

        assertThat(call(withId("m"), "flaky")).isOne();
    }

    @Test
    void aRefusalThatChangedSomethingIsTheFirstReplyWithItsCause() {
        diary.on("no", (ctx, reply) -> {
            ctx.emit(new Diary.Written("refused"));
            reply.fail(new IllegalStateException("no funds"));
        });
        failure(FAILED, () -> call(withId("m"), "no"));
        diary.forget("no");
        reopen();

        assertThat(failure(FAILED, () -> call(withId("m"), "no")))
                .hasMessageContaining("no funds")
                .hasCauseInstanceOf(IllegalStateException.class);
    }

    @Test
    void aRetryAfterARefusalThatChangedNothingReachesTheHandler() {
        diary.on("locked", (_, reply) -> reply.fail(new IllegalStateException("locked")));
        failure(FAILED, () -> call(withId("m"), "locked"));
        diary.forget("locked");

        assertThat(call(withId("m"), "locked")).isOne();
        assertThat(call(withId("m"), "locked")).isOne();
    }

    @Test
    void aReplyFromAnotherEntityIsStored() {
        diary.on("forward", (ctx, reply) -> ctx.entity(type, "b").tell(new Call("at b", reply)));
        assertThat(call(withId("m"), "forward")).isOne();
        reopen();

        assertThat(call(withId("m"), "forward")).isOne();
        assertThat(read("b")).containsExactly("at b");
    }

    @Test
    void aReplyThatComesAfterTheTimeoutReachesTheRetry() throws Exception {
        var kept = new LinkedBlockingQueue<Reply<Integer>>();
        Pid<Call> helper = system.spawn(() -> (_, call) -> kept.add(call.reply()));
        diary.on("slow", (_, reply) -> helper.tell(new Call("slow", reply)));
        var first = callAsync(withId("m"), "slow");
        Reply<Integer> reply = kept.take();
        first.cancel(true);

        var retry = callAsync(withId("m"), "slow");
        read("a");
        reply.send(42);

        assertThat(retry.join()).isEqualTo(42);
        reopen();
        assertThat(call(withId("m"), "slow")).isEqualTo(42);
        assertThat(kept).isEmpty();
    }

    @Test
    void aRepeatOfAnAskThatWasNeverAnsweredSaysSo() {
        diary.on("keep", (ctx, _) -> ctx.emit(new Written("kept")));
        callAsync(withId("m"), "keep");
        reopen();

        assertThat(failure(FAILED, () -> call(withId("m"), "keep"))).hasMessageContaining("has taken effect");
        assertThat(read("a")).containsExactly("kept");
    }

    @Test
    void verifyFindsAReplyThatNoLongerDecodesAndAMessageThatLostItsName() {
        @StoredName("Call")
        record Widened(String text, Reply<Long> reply) {}
        @StoredName("Call")
        record Retyped(String text, Reply<String> reply) {}
        record Renamed(String text, Reply<Integer> reply) {}
        diary.on("no", (_, reply) -> reply.fail(new IllegalStateException("no funds")));
        failure(FAILED, () -> call(withId("refused"), "no"));
        numbers(2).forEach(n -> call(withId(n), n));

        assertThat(verifyWith(Widened.class)).isEmpty();
        assertThat(verifyWith(Retyped.class)).singleElement().asString().contains("Call at diary", "expected text");
        assertThat(verifyWith(Renamed.class)).singleElement().asString().contains("Call at diary", "@StoredName");
        assertThat(Durable.verify(store.store(), diary.type("other"))).isEmpty();
    }

    private <T> List<String> verifyWith(Class<T> messages) {
        return Durable.verify(store.store(), EntityType.of("diary", messages, Written.class, String.class, () -> {
            throw new AssertionError("Verifying makes no actor");
        }));
    }

    @Test
    void aDamagedReplyIsNeverGiven() {
        call(withId("m"), "once");
        store.sql("UPDATE troupe_message_id SET reply = ?", (Object) new byte[] {0, 0, 0, 0, 0, 2});
        reopen();

        assertThat(failure(FAILED, () -> call(withId("m"), "once")))
                .hasMessageContainingAll("has taken effect", "checksum");
        assertThat(Durable.verify(store.store(), type))
                .singleElement()
                .asString()
                .contains("checksum");
        assertThat(read("a")).containsExactly("once");
    }
}
