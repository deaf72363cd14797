CREATE TABLE troupe_dead_letter (
    type text NOT NULL COLLATE pg_catalog."C",
    id bigint NOT NULL,
    entity text NOT NULL COLLATE pg_catalog."C",
    reason text NOT NULL COLLATE pg_catalog."C",
    at bigint NOT NULL,
    data bytea NOT NULL,
    taken_by bigint DEFAULT 0 NOT NULL
);
CREATE TABLE troupe_departed (
    number bigint NOT NULL,
    last_seq bigint NOT NULL,
    type text NOT NULL COLLATE pg_catalog."C",
    entity text NOT NULL COLLATE pg_catalog."C",
    erased_by bigint NOT NULL,
    "position" bigint NOT NULL,
    data bytea NOT NULL
);
CREATE TABLE troupe_entity (
    type text NOT NULL COLLATE pg_catalog."C",
    entity text NOT NULL COLLATE pg_catalog."C",
    number bigint NOT NULL
);
CREATE TABLE troupe_erased (
    type text NOT NULL COLLATE pg_catalog."C",
    number bigint NOT NULL,
    in_lap bigint NOT NULL
);
CREATE TABLE troupe_feed (
    type text NOT NULL COLLATE pg_catalog."C",
    "position" bigint DEFAULT 0 NOT NULL,
    id bigint NOT NULL,
    entries bytea NOT NULL
)
WITH (toast_tuple_target='8160');
CREATE TABLE troupe_feed_head (
    type text NOT NULL COLLATE pg_catalog."C",
    "position" bigint DEFAULT 0 NOT NULL,
    laps bigint DEFAULT 0 NOT NULL,
    lap bigint DEFAULT 0 NOT NULL,
    lap_position bigint DEFAULT 0 NOT NULL,
    lap_row bigint DEFAULT 0 NOT NULL
);
CREATE TABLE troupe_format (
    module text NOT NULL COLLATE pg_catalog."C",
    version bigint NOT NULL
);
CREATE VIEW troupe_id_pin AS
 SELECT replace(troupe_format.module, troupe_format.module, 'format-1'::text) AS scope
   FROM troupe_format
  WHERE (troupe_format.module = 'workflow'::text);
CREATE TABLE troupe_index_entry (
    entity text NOT NULL COLLATE pg_catalog."C",
    type text NOT NULL COLLATE pg_catalog."C",
    name text NOT NULL COLLATE pg_catalog."C",
    index_key text NOT NULL COLLATE pg_catalog."C"
);
CREATE TABLE troupe_index_host (
    type text NOT NULL COLLATE pg_catalog."C",
    node bigint NOT NULL,
    names text NOT NULL COLLATE pg_catalog."C"
);
CREATE TABLE troupe_index_state (
    type text NOT NULL COLLATE pg_catalog."C",
    name text NOT NULL COLLATE pg_catalog."C",
    epoch bigint NOT NULL,
    filled_to text NOT NULL COLLATE pg_catalog."C",
    complete bigint NOT NULL,
    held_up_by text DEFAULT ''::text NOT NULL COLLATE pg_catalog."C"
);
CREATE VIEW troupe_index AS
 SELECT e.type AS entity_type,
    e.name AS index_name,
    e.index_key,
    e.entity AS entity_id,
    COALESCE(( SELECT s.complete
           FROM troupe_index_state s
          WHERE ((s.type = e.type) AND (s.name = e.name) AND (NOT (EXISTS ( SELECT 1
                   FROM troupe_index_host h
                  WHERE ((h.type = s.type) AND (replace(h.names, (('/'::text || s.name) || '/'::text), ''::text) = h.names))))))), (0)::bigint) AS complete
   FROM troupe_index_entry e;
CREATE TABLE troupe_intake (
    sender bigint NOT NULL,
    id bigint NOT NULL,
    node bigint NOT NULL,
    txn bigint NOT NULL,
    type text NOT NULL COLLATE pg_catalog."C",
    entity text NOT NULL COLLATE pg_catalog."C",
    token bytea NOT NULL,
    digest bytea NOT NULL,
    data bytea NOT NULL
);
CREATE TABLE troupe_journal (
    entity bigint NOT NULL,
    last_seq bigint NOT NULL,
    data bytea NOT NULL
);
CREATE TABLE troupe_mail (
    type text NOT NULL COLLATE pg_catalog."C",
    entity text NOT NULL COLLATE pg_catalog."C",
    id bigint NOT NULL,
    shard integer NOT NULL,
    token bytea,
    digest bytea,
    data bytea NOT NULL
);
CREATE TABLE troupe_member (
    node bigint NOT NULL,
    name text NOT NULL COLLATE pg_catalog."C",
    address text NOT NULL COLLATE pg_catalog."C",
    certificate bytea NOT NULL,
    types text NOT NULL COLLATE pg_catalog."C",
    leaving boolean NOT NULL,
    revision bigint DEFAULT 1 NOT NULL,
    refused text DEFAULT ''::text NOT NULL COLLATE pg_catalog."C"
);
CREATE TABLE troupe_message_id (
    token bytea NOT NULL,
    kind text NOT NULL COLLATE pg_catalog."C",
    digest bytea NOT NULL,
    expires bigint NOT NULL,
    reply bytea,
    scope text DEFAULT 'format-1'::text COLLATE pg_catalog."C"
);
CREATE TABLE troupe_name (
    name text NOT NULL COLLATE pg_catalog."C",
    node bigint NOT NULL,
    messages text NOT NULL COLLATE pg_catalog."C",
    pid bytea NOT NULL
);
CREATE TABLE troupe_node (
    id bigint NOT NULL,
    holder text NOT NULL COLLATE pg_catalog."C",
    solo bigint NOT NULL,
    beat_at bigint NOT NULL,
    lease_ms bigint NOT NULL,
    format bigint DEFAULT 1 NOT NULL,
    CONSTRAINT troupe_0_1_cannot_share_this_store CHECK ((format > 1))
);
ALTER TABLE troupe_node ALTER COLUMN id ADD GENERATED ALWAYS AS IDENTITY (
    SEQUENCE NAME troupe_node_id_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1
);
CREATE TABLE troupe_outline (
    type text NOT NULL COLLATE pg_catalog."C",
    part text NOT NULL COLLATE pg_catalog."C",
    outline bytea NOT NULL
);
CREATE TABLE troupe_projected (
    name text NOT NULL COLLATE pg_catalog."C",
    model_key bigint NOT NULL,
    build bigint NOT NULL,
    epoch bigint NOT NULL,
    "position" bigint NOT NULL,
    feed_id bigint NOT NULL,
    entry bigint NOT NULL,
    seq bigint NOT NULL,
    handled bigint NOT NULL
);
CREATE TABLE troupe_projection (
    name text NOT NULL COLLATE pg_catalog."C",
    type text NOT NULL COLLATE pg_catalog."C",
    in_memory bigint NOT NULL,
    epoch bigint DEFAULT 0 NOT NULL,
    runner bigint DEFAULT 0 NOT NULL,
    "position" bigint DEFAULT 0 NOT NULL,
    feed_id bigint DEFAULT 0 NOT NULL,
    entry bigint DEFAULT 0 NOT NULL,
    seq bigint DEFAULT 0 NOT NULL,
    handled bigint DEFAULT 0 NOT NULL,
    problem text COLLATE pg_catalog."C",
    missed_at bigint DEFAULT 0 NOT NULL,
    model_key bigint DEFAULT 0 NOT NULL,
    build bigint DEFAULT 0 NOT NULL,
    stalled_at text COLLATE pg_catalog."C",
    skip_at text COLLATE pg_catalog."C"
);
CREATE TABLE troupe_receipt (
    number bigint NOT NULL,
    node bigint NOT NULL,
    n bigint NOT NULL
);
ALTER TABLE troupe_receipt ALTER COLUMN number ADD GENERATED ALWAYS AS IDENTITY (
    SEQUENCE NAME troupe_receipt_number_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1
);
CREATE TABLE troupe_shard (
    type text NOT NULL COLLATE pg_catalog."C",
    number integer NOT NULL,
    epoch bigint NOT NULL,
    owner bigint,
    settling bigint
);
CREATE TABLE troupe_snapshot (
    entity bigint NOT NULL,
    seq bigint NOT NULL,
    version bigint NOT NULL,
    data bytea NOT NULL
);
CREATE TABLE troupe_suspect (
    type text NOT NULL COLLATE pg_catalog."C",
    entity text NOT NULL COLLATE pg_catalog."C",
    work text NOT NULL COLLATE pg_catalog."C",
    starts bigint NOT NULL
);
CREATE TABLE troupe_timer (
    type text NOT NULL COLLATE pg_catalog."C",
    entity text NOT NULL COLLATE pg_catalog."C",
    name text NOT NULL COLLATE pg_catalog."C",
    id bigint NOT NULL,
    shard integer NOT NULL,
    due bigint NOT NULL,
    period bigint NOT NULL,
    data bytea NOT NULL
);
CREATE TABLE troupe_type (
    type text NOT NULL COLLATE pg_catalog."C",
    stores_state bigint NOT NULL
);
CREATE TABLE troupe_unclean_exit (
    in_a_row bigint NOT NULL,
    last_commit bigint NOT NULL
);
INSERT INTO troupe_format VALUES ('durable', 2);
INSERT INTO troupe_format VALUES ('projection', 2);
INSERT INTO troupe_format VALUES ('cluster', 2);
INSERT INTO troupe_member VALUES (1, 'old', '127.0.0.1:41561', '\x308201193081c1a003020102020101300a06082a8648ce3d04030230163114301206035504030c0b74726f7570652d6e6f64653020170d3730303130313030303030305a180f39393939313233313233353935395a30163114301206035504030c0b74726f7570652d6e6f64653059301306072a8648ce3d020106082a8648ce3d03010703420004b5e2d58f490a86a8fb6f8f6bb9fbfa623ba54687df1493cec3259a7891370dd53f58b07fd7dbc0a5300e09c565527a1fbec0b897129b9262e183809a6d8f2b10300a06082a8648ce3d040302034700304402204bcc9c19d1c563af6df282f094d698d249198da0402fc93e720840b5da349dd9022006e7ced77012f7eb998e3052000fb310d98845006aa79549228ad46c5ee2bb40', 'room', false, 2, '');
INSERT INTO troupe_name VALUES ('lobby', 1, 'Job', '\x0100000000000000010001312f757365722f6c6f626279');
INSERT INTO troupe_node OVERRIDING SYSTEM VALUE VALUES (1, 'the actor system old in process 9391@vm', 0, 1799027739229, 6000, 2);
INSERT INTO troupe_receipt OVERRIDING SYSTEM VALUE VALUES (1, 1, 0);
INSERT INTO troupe_shard VALUES ('room', 0, 1, 1, NULL);
INSERT INTO troupe_shard VALUES ('room', 1, 1, 1, NULL);
INSERT INTO troupe_shard VALUES ('room', 2, 1, 1, NULL);
INSERT INTO troupe_shard VALUES ('room', 3, 1, 1, NULL);
INSERT INTO troupe_unclean_exit VALUES (0, 0);
ALTER SEQUENCE troupe_node_id_seq RESTART WITH 2;
ALTER SEQUENCE troupe_receipt_number_seq RESTART WITH 2;
ALTER TABLE ONLY troupe_dead_letter
    ADD CONSTRAINT troupe_dead_letter_pkey PRIMARY KEY (type, id);
ALTER TABLE ONLY troupe_departed
    ADD CONSTRAINT troupe_departed_pkey PRIMARY KEY (number, last_seq);
ALTER TABLE ONLY troupe_entity
    ADD CONSTRAINT troupe_entity_number_key UNIQUE (number);
ALTER TABLE ONLY troupe_entity
    ADD CONSTRAINT troupe_entity_pkey PRIMARY KEY (type, entity);
ALTER TABLE ONLY troupe_erased
    ADD CONSTRAINT troupe_erased_pkey PRIMARY KEY (type, number);
ALTER TABLE ONLY troupe_feed_head
    ADD CONSTRAINT troupe_feed_head_pkey PRIMARY KEY (type);
ALTER TABLE ONLY troupe_feed
    ADD CONSTRAINT troupe_feed_pkey PRIMARY KEY (type, "position", id);
ALTER TABLE ONLY troupe_format
    ADD CONSTRAINT troupe_format_pkey PRIMARY KEY (module);
ALTER TABLE ONLY troupe_index_entry
    ADD CONSTRAINT troupe_index_entry_pkey PRIMARY KEY (entity, type, name);
ALTER TABLE ONLY troupe_index_host
    ADD CONSTRAINT troupe_index_host_pkey PRIMARY KEY (type, node);
ALTER TABLE ONLY troupe_index_state
    ADD CONSTRAINT troupe_index_state_pkey PRIMARY KEY (type, name);
ALTER TABLE ONLY troupe_intake
    ADD CONSTRAINT troupe_intake_pkey PRIMARY KEY (sender, id);
ALTER TABLE ONLY troupe_journal
    ADD CONSTRAINT troupe_journal_pkey PRIMARY KEY (entity, last_seq);
ALTER TABLE ONLY troupe_mail
    ADD CONSTRAINT troupe_mail_pkey PRIMARY KEY (type, entity, id);
ALTER TABLE ONLY troupe_member
    ADD CONSTRAINT troupe_member_pkey PRIMARY KEY (node);
ALTER TABLE ONLY troupe_message_id
    ADD CONSTRAINT troupe_message_id_pkey PRIMARY KEY (token);
ALTER TABLE ONLY troupe_name
    ADD CONSTRAINT troupe_name_pkey PRIMARY KEY (name);
ALTER TABLE ONLY troupe_node
    ADD CONSTRAINT troupe_node_pkey PRIMARY KEY (id);
ALTER TABLE ONLY troupe_outline
    ADD CONSTRAINT troupe_outline_pkey PRIMARY KEY (type, part);
ALTER TABLE ONLY troupe_projected
    ADD CONSTRAINT troupe_projected_pkey PRIMARY KEY (name, model_key);
ALTER TABLE ONLY troupe_projection
    ADD CONSTRAINT troupe_projection_pkey PRIMARY KEY (name);
ALTER TABLE ONLY troupe_receipt
    ADD CONSTRAINT troupe_receipt_node_n_key UNIQUE (node, n);
ALTER TABLE ONLY troupe_receipt
    ADD CONSTRAINT troupe_receipt_pkey PRIMARY KEY (number);
ALTER TABLE ONLY troupe_shard
    ADD CONSTRAINT troupe_shard_pkey PRIMARY KEY (type, number);
ALTER TABLE ONLY troupe_snapshot
    ADD CONSTRAINT troupe_snapshot_pkey PRIMARY KEY (entity);
ALTER TABLE ONLY troupe_suspect
    ADD CONSTRAINT troupe_suspect_pkey PRIMARY KEY (type, entity, work);
ALTER TABLE ONLY troupe_timer
    ADD CONSTRAINT troupe_timer_pkey PRIMARY KEY (type, entity, name);
ALTER TABLE ONLY troupe_type
    ADD CONSTRAINT troupe_type_pkey PRIMARY KEY (type);
CREATE INDEX troupe_dead_letter_entity ON troupe_dead_letter USING btree (entity, id);
CREATE INDEX troupe_departed_position ON troupe_departed USING btree (type, "position");
CREATE INDEX troupe_index_entry_key ON troupe_index_entry USING btree (type, name, index_key, entity);
CREATE INDEX troupe_intake_entity ON troupe_intake USING btree (entity);
CREATE INDEX troupe_mail_token ON troupe_mail USING btree (token) WHERE (token IS NOT NULL);
CREATE INDEX troupe_message_id_expires ON troupe_message_id USING btree (expires);
CREATE INDEX troupe_timer_due ON troupe_timer USING btree (((type || ''::text)), due, entity);
CREATE INDEX troupe_timer_entity ON troupe_timer USING btree ((((type || '/'::text) || entity)), due, id);
ALTER TABLE ONLY troupe_member
    ADD CONSTRAINT troupe_member_node_fkey FOREIGN KEY (node) REFERENCES troupe_node(id) ON DELETE CASCADE;
ALTER TABLE ONLY troupe_name
    ADD CONSTRAINT troupe_name_node_fkey FOREIGN KEY (node) REFERENCES troupe_node(id) ON DELETE CASCADE;
ALTER TABLE ONLY troupe_shard
    ADD CONSTRAINT troupe_shard_owner_fkey FOREIGN KEY (owner) REFERENCES troupe_node(id) ON DELETE SET NULL;
ALTER TABLE ONLY troupe_shard
    ADD CONSTRAINT troupe_shard_settling_fkey FOREIGN KEY (settling) REFERENCES troupe_node(id) ON DELETE SET NULL;
