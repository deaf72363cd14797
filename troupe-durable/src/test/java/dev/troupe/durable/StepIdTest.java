package dev.troupe.durable;

import static dev.troupe.AskException.Reason.FAILED;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.troupe.Pid;
import dev.troupe.durable.Diary.Call;
import dev.troupe.durable.Diary.Msg;
import dev.troupe.durable.Diary.Write;
import dev.troupe.durable.spi.Address;
import dev.troupe.durable.spi.DurableExtension;
import dev.troupe.durable.spi.Settlement;
import dev.troupe.durable.store.MessageIds;
import org.junit.jupiter.api.Test;

/** D4: the ids that hold the key of a workflow's step. */
class StepIdTest extends OnBothStores {
    private static final String SCOPE = "0123456789abcdef";
    private static final String KEY = SCOPE + SCOPE + "_000001";
    private static final String OLD_KEY = SCOPE + SCOPE + "-000001";

    private int send(String messageId, String text) {
        return call(diaries.get("a").withId(messageId), text);
    }

    private Settlement<Integer> settle(String messageId) {
        return Settlement.<Msg, Integer>ofAsk(diaries.get("a"), messageId, reply -> new Call("", reply), Pid::ask);
    }

    private void pinOnly(String scope) {
        store.sql("DROP VIEW troupe_id_pin");
        store.sql("CREATE VIEW troupe_id_pin AS SELECT '" + scope + "' AS scope");
    }

    private void expireAndPrune() {
        store.sql("UPDATE troupe_message_id SET expires = 1000");
        DurableExtension node = DurableExtension.of(durable);
        MessageIds.prune(node.database(), System.currentTimeMillis());
        reopen();
    }

    @Test
    void otherContentUnderAStepsKeyFailsAndNamesTheWayOut() {
        send(KEY, "hold");

        assertThat(failure(FAILED, () -> send(KEY, "release")))
                .hasMessageContainingAll("undoIfDone", "key + \":undo\"");
        assertThatThrownBy(() -> {
                    diaries.get("a").withId(KEY).tell(new Write("one"));
                    diaries.get("a").withId(KEY).tell(new Write("two"));
                })
                .hasMessageContaining("undoIfDone");
        assertThat(send(KEY + ":undo", "release")).isEqualTo(3);
    }

    @Test
    void aPinnedIdOutlivesItsExpiry() {
        pinOnly(SCOPE);
        send("before " + KEY + " after", "pinned");
        send("plain", "expires");
        expireAndPrune();

        assertThat(store.rows("message_id")).isOne();
        assertThat(send("before " + KEY + " after", "pinned")).isOne();
        pinOnly("another");
        expireAndPrune();
        assertThat(store.rows("message_id")).isZero();
    }

    @Test
    void settlingGivesTheRealReplyWhateverTheContent() {
        send(KEY, "debit");
        reopen();

        assertThat(settle(KEY)).isEqualTo(new Settlement.Answered<>(1));
    }

    @Test
    void aMessageThatComesAfterItWasSettledIsRefused() {
        assertThat(settle(KEY)).isEqualTo(new Settlement.NoEffect<>());
        reopen();

        assertThat(failure(FAILED, () -> send(KEY, "late"))).hasMessageContaining("is refused");
        assertThat(settle(KEY)).isEqualTo(new Settlement.NoEffect<>());
        assertThat(read("a")).isEmpty();
    }

    @Test
    void settlingComesBehindStoredMail() {
        reopenAsClient();
        diaries.get("a").withId(KEY).tell(new Write("stored"));
        reopen();

        assertThat(Settlement.ofTell(diaries.get("a"), KEY, new Write("any"), Pid::ask))
                .isInstanceOf(Settlement.Answered.class);
    }

    @Test
    void anEffectThatWasNotAnsweredHasNoResult() {
        diary.on("silent", (ctx, _) -> ctx.emit(new Diary.Written("silent")));
        callAsync(diaries.get("a").withId(KEY), "silent");

        assertThat(settle(KEY)).isInstanceOf(Settlement.NoResult.class);
    }

    @Test
    void anUndoThatFormatOneStoredIsFoundUnderEitherId() {
        send(OLD_KEY, "hold");
        String marked = OLD_KEY + "\0".repeat(255) + "undo";
        DurableExtension.of(durable)
                .pid(new Address("diary", "a"), marked, () -> null)
                .<Integer>ask(reply -> new Call("release", reply));
        reopen();

        assertThat(send(OLD_KEY, "release")).isEqualTo(2);
        assertThat(send(OLD_KEY + ":undo", "release")).isEqualTo(2);
        failure(FAILED, () -> send(OLD_KEY + ":undo", "release at another time"));
        assertThat(read("a")).containsExactly("hold", "release");
    }
}
