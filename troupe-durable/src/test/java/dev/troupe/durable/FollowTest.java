package dev.troupe.durable;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.troupe.durable.Diary.Written;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Test;

/** Following one entity's events on its own node. */
class FollowTest extends OnBothStores {
    @Test
    void givesWhatIsStoredAndThenWhatComesWithNoGapOrRepeat() {
        List<String> texts = numbers(400);
        texts.subList(0, 300).forEach(text -> callAsync(diaries.get("a"), text));
        read("a");
        var followed = inBackground(follow("a", 100), 300);
        var fromNothing = inBackground(follow("b", 0), 1);

        texts.subList(300, 400).forEach(text -> call("a", text));
        call("b", "first");

        assertThat(followed).succeedsWithin(LONG).isEqualTo(texts.subList(100, 400));
        assertThat(fromNothing).succeedsWithin(LONG).isEqualTo(List.of("first"));
    }

    @Test
    void timesOutAndThenGoesOn() {
        Follower<Recorded<Written>> follower = follow("a", 0);
        assertThat(follower.await(Duration.ofMillis(1))).isFalse();

        call("a", "x");

        assertThat(follower.await(Duration.ZERO)).isTrue();
        assertThat(follower.next().seq()).isOne();
    }

    @Test
    void endsWhenItsEntityIsDeletedEvenIfTheIdIsUsedAgain() {
        call("a", "x");
        var waiting = inBackground(follow("a", 1), 10);
        Follower<Recorded<Written>> slow = follow("a", 0);

        diaries.delete("a");
        assertThat(waiting).succeedsWithin(LONG).isEqualTo(List.of());
        numbers(3).forEach(text -> call("a", text));

        assertThat(slow.hasNext()).isFalse();
        assertThat(follow("a", 4).hasNext()).isFalse();
    }

    /** D6. */
    @Test
    void failsAtAMissingEventAndWhenTheStoreCloses() {
        numbers(3).forEach(text -> call("a", text));
        store.sql("DELETE FROM troupe_journal WHERE last_seq = 2");
        assertThatThrownBy(follow("a", 1)::next).hasMessageContaining("event 2 of /user/diary/a is missing");

        var waiting = inBackground(follow("a", 3), 1);
        durable.close();

        assertThat(waiting).failsWithin(LONG).withThrowableThat().withCauseInstanceOf(StoreException.class);
    }

    private Follower<Recorded<Written>> follow(String id, long after) {
        return diaries.follow(id, Written.class, after);
    }

    private static CompletableFuture<List<String>> inBackground(Follower<Recorded<Written>> follower, int count) {
        return CompletableFuture.supplyAsync(
                () -> follower.stream()
                        .limit(count)
                        .map(next -> next.event().text())
                        .toList(),
                Thread.ofVirtual()::start);
    }
}
