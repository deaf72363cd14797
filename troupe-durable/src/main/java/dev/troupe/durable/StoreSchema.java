package dev.troupe.durable;

import dev.troupe.durable.store.Migrations;

/**
 * Troupe's tables on PostgreSQL as SQL, for teams whose application role may not run DDL. Give the script to Flyway as
 * a repeatable migration, to Liquibase, or to {@code psql}.
 *
 * {@snippet :
 * Files.writeString(Path.of("src/main/resources/db/migration/R__troupe.sql"), StoreSchema.sql());
 * }
 */
public final class StoreSchema {
    private StoreSchema() {}

    /**
     * Returns one statement that creates or migrates the tables of all Troupe modules on the class path or module path.
     * It does no I/O. The statement runs only the steps that the store lacks, so it suits an empty schema and every
     * earlier format, and may run again. It fails, and changes nothing, while a node of an older format is alive.
     */
    public static String sql() {
        return Migrations.script();
    }

    /** Prints {@link #sql}. */
    public static void main(String[] arguments) {
        System.out.print(sql());
    }
}
