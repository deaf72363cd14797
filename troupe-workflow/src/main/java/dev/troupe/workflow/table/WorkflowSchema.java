package dev.troupe.workflow.table;

import dev.troupe.durable.spi.StoreTables;
import dev.troupe.durable.sql.Changes.Change;
import dev.troupe.durable.sql.Database;
import java.util.List;

/** Creates and migrates this module's tables. */
public final class WorkflowSchema {
    // PostgreSQL may plan a statement while its table is empty, so each must be able to use only one index.
    private static final String FORMAT_1 = """
            CREATE TABLE troupe_run (
              workflow {text}, run {text}, state {text} NOT NULL, started bigint NOT NULL, changed bigint NOT NULL,
              child bigint NOT NULL, PRIMARY KEY (run, workflow)) {clustered};
            CREATE INDEX troupe_run_state ON troupe_run (workflow, state, started, run)""";

    // The durable module has pinned the message ids of format 1 for this module as a whole. Now each open run does.
    private static final String FORMAT_2 = """
            ALTER TABLE troupe_run ADD COLUMN attempt_shard integer;
            ALTER TABLE troupe_run ADD COLUMN scope {text};
            CREATE INDEX troupe_run_attempt ON troupe_run ((workflow || ''), (run || '')) WHERE attempt_shard IS NOT NULL;
            CREATE TABLE troupe_run_tag (
              tag {bytes}, started bigint, run {text}, workflow {text} NOT NULL, PRIMARY KEY (tag, started, run)) {clustered};
            CREATE INDEX troupe_run_tag_run ON troupe_run_tag ((workflow || '/' || run));
            CREATE TABLE troupe_run_stream (
              run {text}, workflow {text}, position bigint, step {text}, kind {text} NOT NULL, withdraws bigint NOT NULL,
              data {bytes} NOT NULL, PRIMARY KEY (run, workflow, position));
            CREATE TABLE troupe_run_deleted (at bigint, token {text}, PRIMARY KEY (at, token)) {clustered};
            CREATE TABLE troupe_schedule (name {text} PRIMARY KEY, data {bytes} NOT NULL);
            CREATE TABLE troupe_limit_line (
              ticket {text} PRIMARY KEY, name {text} NOT NULL, position bigint NOT NULL, limit_key {text} NOT NULL,
              workflow {text} NOT NULL, run {text} NOT NULL, since bigint NOT NULL);
            CREATE INDEX troupe_limit_line_order ON troupe_limit_line (name, position);
            CREATE INDEX troupe_limit_line_key ON troupe_limit_line (limit_key, position) WHERE limit_key <> '';
            CREATE TABLE troupe_limit_permit (
              name {text}, ticket {text}, limit_key {text} NOT NULL, node bigint NOT NULL, started bigint NOT NULL,
              PRIMARY KEY (name, ticket)) {clustered};
            CREATE TABLE troupe_limit_start (
              name {text}, number bigint, latest bigint NOT NULL, starts bigint NOT NULL, PRIMARY KEY (name, number)) {clustered};
            UPDATE troupe_run SET scope = 'format-1' WHERE state NOT IN ('COMPLETED', 'FAILED', 'CANCELLED');
            CREATE INDEX troupe_run_scope ON troupe_run (scope) WHERE scope IS NOT NULL;
            {unless replaced} DROP VIEW troupe_id_pin;
            CREATE {or replace} VIEW troupe_id_pin AS SELECT scope FROM troupe_run WHERE scope IS NOT NULL""";

    /** The migration steps. A step that has been released never changes. */
    public static final List<String> STEPS = List.of(FORMAT_1, FORMAT_2);

    private WorkflowSchema() {}

    /** Brings the tables up to date. */
    public static void migrate(Database database) {
        StoreTables.migrate(database, "workflow", STEPS);
    }

    /** Deletes all of a run's rows from these tables. */
    public static List<Change> erase(String workflow, String id) {
        return List.of(RunTable.remove(workflow, id), TagTable.erase(workflow, id), StreamTable.erase(workflow, id));
    }
}
