package dev.troupe.durable.sql;

import dev.troupe.durable.StoreException;
import java.sql.Driver;

/**
 * Loads a JDBC driver by its class. {@code DriverManager} finds drivers through service files, and a shaded jar keeps only
 * one of those unless it is told to merge them.
 */
final class Drivers {
    private Drivers() {}

    static Driver load(String className, String artifact) {
        try {
            return Class.forName(className)
                    .asSubclass(Driver.class)
                    .getConstructor()
                    .newInstance();
        } catch (ReflectiveOperationException e) {
            throw new StoreException(
                    "This store needs the JDBC driver " + artifact + ", which cannot be loaded: " + e, e);
        }
    }
}
