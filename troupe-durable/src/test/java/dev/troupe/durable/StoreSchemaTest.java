package dev.troupe.durable;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.troupe.durable.Diary.Write;
import dev.troupe.durable.Diary.Written;
import dev.troupe.fixtures.ScratchPostgres;
import java.io.IOException;
import java.sql.SQLException;
import org.junit.jupiter.api.Test;

/** The printed schema, for a role that may only change rows. */
class StoreSchemaTest extends WithDiaries {
    @Test
    void aRoleWithoutDdlRunsOnThePrintedSchema() {
        try (var server = ScratchPostgres.start()) {
            var owner = new TestStore(server.url(), () -> {});
            owner.sql("CREATE ROLE shop LOGIN PASSWORD 'secret'");
            owner.sql("ALTER DEFAULT PRIVILEGES GRANT SELECT, INSERT, UPDATE, DELETE ON TABLES TO shop");
            store = new TestStore(server.url().replaceFirst("user=.*", "user=shop&password=secret"), () -> {});
            assertThatThrownBy(this::open).isInstanceOf(StoreException.class).hasMessageContaining("StoreSchema");

            owner.sql(StoreSchema.sql());
            owner.sql(StoreSchema.sql());
            open();
            diaries.get("a").withId("1").tell(new Write("first"));
            assertThat(read("a")).containsExactly("first");
            assertThat(durable.projectOnDisk("copy", type, Written.class, _ -> {})
                            .awaitCaughtUp(LONG))
                    .isTrue();
            durable.close();

            owner.sql("ALTER SEQUENCE troupe_receipt_number_seq RESTART 1000");
            open();
            durable.close();
            owner.sql("ALTER SEQUENCE troupe_receipt_number_seq RESTART");
            assertThatThrownBy(this::open).hasMessageContainingAll("behind its data", "setval");
        }
    }

    @Test
    void itMigratesFormat1ButNotUnderALiveNode() throws IOException, SQLException {
        store = TestStore.Kind.POSTGRES.restoreFormat1(directory);
        store.sql("INSERT INTO troupe_node (holder, solo, beat_at, lease_ms) VALUES ('old', 1, 0, 1e15)");
        assertThatThrownBy(() -> store.sql(StoreSchema.sql()))
                .hasMessageContaining("troupe_0_1_cannot_share_this_store");

        store.sql("UPDATE troupe_node SET lease_ms = 0");
        store.sql(StoreSchema.sql());

        assertThat(store.sql("SELECT version FROM troupe_format WHERE module = 'durable'"))
                .isEqualTo(2);
        open();
        assertThat(read("é\0")).isEqualTo(numbers(4));
    }
}
