package dev.troupe.durable;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Test;

/** D4 for an entity that tells new ids by its filter, without a read. */
class KnownIdsTest extends OnBothStores {
    private void sendAll(List<String> ids) {
        var replies = ids.stream()
                .map(id -> callAsync(diaries.get("a").withId(id), id))
                .toList();
        assertThat(replies)
                .map(CompletableFuture::join)
                .isEqualTo(ids.stream().map(id -> Integer.parseInt(id) + 1).toList());
    }

    @Test
    void d4_repeatsAreFoundWhileTheFilterIsBuiltAndGrowsAndAfterARestartAndADeletion() {
        for (int count = 1; count < 400; count += count / 4 + 1) {
            sendAll(numbers(count));
        }
        reopen();
        sendAll(numbers(500));
        sendAll(numbers(600).subList(500, 600));
        sendAll(numbers(600));
        assertThat(read("a")).isEqualTo(numbers(600));

        diaries.delete("a");
        sendAll(numbers(20));
        sendAll(numbers(20));
        assertThat(read("a")).isEqualTo(numbers(20));
    }
}
