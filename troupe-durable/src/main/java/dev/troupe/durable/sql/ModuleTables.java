package dev.troupe.durable.sql;

import java.util.List;

/** The migration steps of another module. It provides this as a service, so that the printed schema has its tables. */
public interface ModuleTables {
    /** Returns the module's name in {@code troupe_format}. */
    String module();

    /** Returns its steps, each a list of statements with semicolons between them. */
    List<String> steps();
}
