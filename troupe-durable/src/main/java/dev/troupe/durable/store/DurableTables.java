package dev.troupe.durable.store;

import java.util.List;

/**
 * The migration steps of the durable module's tables. Never change a step that has been released.
 *
 * <p>PostgreSQL may plan a statement while its table is empty, when all indexes cost the same, and then keep that plan.
 * So each statement must be able to use only one index. No two indexes of a table start with the same column, and an
 * expression such as {@code type || ''} hides a column from the other indexes.
 */
final class DurableTables {
    private static final String FORMAT_1 = """
            CREATE TABLE troupe_node (
              id {serial}, holder {text} NOT NULL, solo bigint NOT NULL, beat_at bigint NOT NULL, lease_ms bigint NOT NULL);
            CREATE TABLE troupe_receipt (number {serial}, node bigint NOT NULL, n bigint NOT NULL, UNIQUE (node, n));
            CREATE TABLE troupe_entity (
              type {text}, entity {text}, number bigint NOT NULL UNIQUE, PRIMARY KEY (type, entity)) {clustered};
            CREATE TABLE troupe_journal (
              entity bigint, last_seq bigint, data {bytes} NOT NULL, PRIMARY KEY (entity, last_seq));
            CREATE TABLE troupe_feed (
              type {text}, position bigint DEFAULT 0, id bigint, entries {bytes} NOT NULL,
              PRIMARY KEY (type, position, id)) {inline};
            CREATE TABLE troupe_snapshot (
              entity bigint PRIMARY KEY, seq bigint NOT NULL, version bigint NOT NULL, data {bytes} NOT NULL);
            CREATE TABLE troupe_mail (
              type {text}, entity {text}, id bigint, shard integer NOT NULL, token {bytes}, digest {bytes},
              data {bytes} NOT NULL, PRIMARY KEY (type, entity, id));
            CREATE INDEX troupe_mail_token ON troupe_mail (token) WHERE token IS NOT NULL;
            CREATE TABLE troupe_timer (
              type {text}, entity {text}, name {text}, id bigint NOT NULL, shard integer NOT NULL, due bigint NOT NULL,
              period bigint NOT NULL, data {bytes} NOT NULL, PRIMARY KEY (type, entity, name));
            CREATE INDEX troupe_timer_due ON troupe_timer ((type || ''), due, entity);
            CREATE INDEX troupe_timer_entity ON troupe_timer ((type || '/' || entity), due, id);
            CREATE TABLE troupe_message_id (
              token {bytes} PRIMARY KEY, kind {text} NOT NULL, digest {bytes} NOT NULL, expires bigint NOT NULL,
              reply {bytes});
            CREATE INDEX troupe_message_id_expires ON troupe_message_id (expires);
            CREATE TABLE troupe_dead_letter (
              type {text}, id bigint, entity {text} NOT NULL, reason {text} NOT NULL, at bigint NOT NULL,
              data {bytes} NOT NULL, PRIMARY KEY (type, id));
            CREATE INDEX troupe_dead_letter_entity ON troupe_dead_letter (entity, id)""";

    // A node of 0.1.0 checks the format only when it opens the store, and not when it joins again. It gives no value
    // for the new column, so the constraint refuses it. For the same reason this step fails while such a node is alive.
    // The workflow module replaces troupe_id_pin, whose column must therefore have the collation of a stored text.
    private static final String FORMAT_2 = """
            DELETE FROM troupe_node WHERE NOT {shared} OR (beat_at + lease_ms < {now} AND {started} + lease_ms < {now});
            ALTER TABLE troupe_node ADD COLUMN format bigint NOT NULL DEFAULT 1
              CONSTRAINT troupe_0_1_cannot_share_this_store CHECK (format > 1);
            CREATE TABLE troupe_unclean_exit (in_a_row bigint NOT NULL, last_commit bigint NOT NULL);
            INSERT INTO troupe_unclean_exit VALUES (0, 0);
            ALTER TABLE troupe_message_id ADD COLUMN scope {text} DEFAULT 'format-1';
            CREATE VIEW troupe_id_pin AS
              SELECT replace(module, module, 'format-1') AS scope FROM troupe_format WHERE module = 'workflow';
            CREATE TABLE troupe_intake (
              sender bigint, id bigint, node bigint NOT NULL, txn bigint NOT NULL, type {text} NOT NULL,
              entity {text} NOT NULL, token {bytes} NOT NULL, digest {bytes} NOT NULL, data {bytes} NOT NULL,
              PRIMARY KEY (sender, id));
            CREATE INDEX troupe_intake_entity ON troupe_intake (entity);
            CREATE TABLE troupe_type (type {text} PRIMARY KEY, stores_state bigint NOT NULL);
            ALTER TABLE troupe_dead_letter ADD COLUMN taken_by bigint NOT NULL DEFAULT 0;
            CREATE TABLE troupe_index_entry (
              entity {text}, type {text}, name {text}, index_key {text} NOT NULL,
              PRIMARY KEY (entity, type, name)) {clustered};
            CREATE INDEX troupe_index_entry_key ON troupe_index_entry (type, name, index_key, entity);
            CREATE TABLE troupe_index_state (
              type {text}, name {text}, epoch bigint NOT NULL, filled_to {text} NOT NULL, complete bigint NOT NULL,
              held_up_by {text} NOT NULL DEFAULT '',
              PRIMARY KEY (type, name));
            CREATE TABLE troupe_index_host (type {text}, node bigint, names {text} NOT NULL, PRIMARY KEY (type, node));
            CREATE VIEW troupe_index AS
              SELECT e.type AS entity_type, e.name AS index_name, e.index_key, e.entity AS entity_id, coalesce((
                SELECT s.complete FROM troupe_index_state s WHERE s.type = e.type AND s.name = e.name AND NOT EXISTS (
                  SELECT 1 FROM troupe_index_host h
                  WHERE h.type = s.type AND replace(h.names, '/' || s.name || '/', '') = h.names)), 0) AS complete
              FROM troupe_index_entry e;
            CREATE TABLE troupe_suspect (
              type {text}, entity {text}, work {text}, starts bigint NOT NULL, PRIMARY KEY (type, entity, work))""";

    static final List<String> STEPS = List.of(FORMAT_1, FORMAT_2);

    private DurableTables() {}
}
