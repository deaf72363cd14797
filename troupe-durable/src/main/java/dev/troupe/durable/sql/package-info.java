/** Runs one dialect of SQL on SQLite and PostgreSQL. Everything here is synchronous, and nothing here retries. */
@NullMarked
package dev.troupe.durable.sql;

import org.jspecify.annotations.NullMarked;
