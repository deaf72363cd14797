package dev.troupe.durable;

import static org.assertj.core.api.Assertions.assertThat;

import dev.troupe.durable.Diary.Written;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import org.junit.jupiter.api.Test;

/** A type's first projection starts while a deletion, which has found no projection, is being committed. */
class FirstProjectionTest extends WithDiaries {
    @Test
    void itSeesAllOfTheEntityOrNothing() throws SQLException {
        store = TestStore.Kind.POSTGRES.create(directory);
        open();
        diary.on("close", (ctx, reply) -> {
            ctx.emit(new Written("closed"));
            ctx.delete();
            reply.send(0);
        });
        call("a", "opened");
        List<String> seen = new CopyOnWriteArrayList<>();
        CompletableFuture<Projection> started;
        try (var blocker = DriverManager.getConnection(store.url());
                var sql = blocker.createStatement()) {
            sql.execute("""
                    CREATE SEQUENCE deletions;
                    CREATE FUNCTION hold() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN
                      PERFORM nextval('deletions'), pg_advisory_xact_lock(hashtext(current_schema()));
                      RETURN NULL;
                    END $$;
                    CREATE TRIGGER hold AFTER DELETE ON troupe_entity FOR EACH ROW EXECUTE FUNCTION hold();
                    SELECT pg_advisory_lock(hashtext(current_schema()))""");
            var _ = callAsync(diaries.get("a"), "close");
            eventually(() -> assertThat(store.sql("SELECT is_called::int FROM deletions"))
                    .isOne());

            started = CompletableFuture.supplyAsync(
                    () -> durable.projectOnDisk(
                            "first",
                            type,
                            Written.class,
                            event -> seen.add(event.event().text())),
                    Thread.ofVirtual()::start);

            String waiting =
                    "SELECT count(*) FROM pg_locks WHERE NOT granted AND relation = 'troupe_departed'::regclass";
            eventually(() -> assertThat(seen.size() + store.sql(waiting)).isPositive());
        }

        assertThat(started.join().awaitCaughtUp(LONG)).isTrue();
        assertThat(seen).isIn(List.of(), List.of("opened", "closed"));
    }
}
