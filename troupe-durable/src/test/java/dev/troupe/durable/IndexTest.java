package dev.troupe.durable;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.troupe.Reply;
import java.util.List;
import org.junit.jupiter.api.Test;

/** D12: an index is current, or says that it is not complete. */
class IndexTest extends OnBothStores {
    private DurableEntities<Twins.Msg> twins;

    private void run(EntityType<Twins.Msg> release) {
        reopen();
        twins = durable.entities(release);
    }

    private List<String> find(String status) {
        return twins.find("status", status, "", 10_000);
    }

    @Test
    void aLookUpSeesEveryTurnWhoseReplyHasLeft() {
        run(Twins.INDEXED);
        List.of("c", "a", "b", "d", "e").forEach(id -> Twins.update(twins, id, "ok"));
        Twins.update(twins, "b", "ok\0 or not'");
        Twins.update(twins, "d", "off");
        Twins.update(twins, "e", "gone");
        Twins.update(twins, "f", "");
        Twins.update(twins, "a", "crash");

        assertThat(find("ok")).containsExactly("a", "c");
        assertThat(find("")).containsExactly("f");
        assertThat(twins.find("status", "ok", "", 1)).containsExactly("a");
        assertThat(twins.find("status", "ok", "a", 1)).containsExactly("c");
        assertThat(twins.count("status", "ok")).isEqualTo(2);
        assertThat(twins.countRange("status", "a", "z")).isEqualTo(3);
        assertThat(twins.findRange("status", new IndexEntry("ok", "a"), "p", 5))
                .containsExactly(new IndexEntry("ok", "c"), new IndexEntry("ok\0 or not'", "b"));
        assertThat(
                        store.sql(
                                "SELECT count(*) FROM troupe_index WHERE entity_type = 'twin' AND index_name = 'status' AND index_key = 'ok' AND complete = 1"))
                .isEqualTo(2);
        assertThatThrownBy(() -> twins.find("colour", "red", "", 1))
                .isInstanceOf(IllegalArgumentException.class)
                .hasMessageContaining("colour");
        assertThatThrownBy(() -> find("\ud800")).hasMessageContaining("surrogate");
        assertThatThrownBy(() -> twins.ids("\ud800", 1)).hasMessageContaining("surrogate");
    }

    @Test
    void aKeyIsWrittenOnlyWhenItChanges() {
        run(Twins.INDEXED);
        Twins.update(twins, "a", "ok");
        store.sql("UPDATE troupe_index_entry SET index_key = 'untouched'");
        Twins.update(twins, "a", "ok");

        assertThat(find("untouched")).containsExactly("a");
    }

    @Test
    void aKeyOverTheLimitFailsOnlyItsOwnTurn() {
        run(Twins.INDEXED);
        String longest = "😀".repeat(255);
        Twins.update(twins, "a", longest);
        Twins.update(twins, "a", longest + "!");

        assertThat(find(longest)).containsExactly("a");
        assertThat(twins.deadLetters(0, 10))
                .singleElement()
                .extracting(StoredDeadLetter::reason)
                .asString()
                .contains("index status", "255");
    }

    @Test
    void anIndexThatIsAddedLaterIsFilledWithoutStartingItsEntities() {
        numbers(600).forEach(id -> diaries.get(id).askAsync((Reply<Integer> reply) -> new Diary.Call("first", reply)));
        type = type.index(
                "last", Diary.Entries.class, entries -> entries.texts().getLast());
        diary.on(Diary.RECOVERED, (ctx, _) -> {
            if (!ctx.id().equals("7") && !ctx.state().texts().isEmpty()) {
                ctx.emit(new Diary.Written("started"));
            }
        });
        try (Durable.Deferral _ = Durable.deferRecovery(system)) {
            reopen();
            call("7", "second");
            assertThatThrownBy(() -> diaries.count("last", "first")).isInstanceOf(IndexIncompleteException.class);
        }

        assertThat(diaries.awaitIndex("last", LONG)).isTrue();
        assertThat(diaries.count("last", "first")).isEqualTo(599);
        assertThat(diaries.find("last", "second", "", 10)).containsExactly("7");
    }

    @Test
    void anEntityThatCannotBeLoadedIsNamedUntilItIsDeleted() {
        run(Twins.PLAIN);
        List.of("a", "b", "c").forEach(id -> Twins.update(twins, id, "ok"));
        store.sql(
                "UPDATE troupe_journal SET data = ? WHERE entity = (SELECT number FROM troupe_entity WHERE entity = 'b')",
                new byte[] {1, 2, 3, 4, 5, 6});
        run(Twins.INDEXED);

        eventually(() -> assertThatThrownBy(() -> find("ok")).hasMessageContaining("held up by /user/twin/b"));
        twins.delete("b");

        assertThat(twins.awaitIndex("status", LONG)).isTrue();
        assertThat(find("ok")).containsExactly("a", "c");
    }

    @Test
    void aReleaseWithoutTheIndexMakesItFillAgain() {
        run(Twins.INDEXED);
        Twins.update(twins, "a", "ok");
        run(Twins.PLAIN);
        Twins.update(twins, "a", "hot");
        assertThatThrownBy(() -> find("ok")).isInstanceOf(IndexIncompleteException.class);
        run(Twins.INDEXED);

        assertThat(twins.awaitIndex("status", LONG)).isTrue();
        assertThat(find("ok")).isEmpty();
        assertThat(find("hot")).containsExactly("a");
    }

    @Test
    void droppingAnIndexThatNobodyDeclaresFreesItsRows() {
        run(Twins.INDEXED);
        Twins.update(twins, "a", "ok");
        assertThatThrownBy(() -> twins.dropIndex("status")).hasMessageContaining("in use");
        run(Twins.PLAIN);

        assertThat(twins.dropIndex("status")).isTrue();
        assertThat(twins.dropIndex("status")).isFalse();
        assertThat(store.rows("index_entry") + store.rows("index_state")).isZero();
    }
}
