CREATE TABLE troupe_dead_letter (
    type text NOT NULL COLLATE pg_catalog."C",
    id bigint NOT NULL,
    entity text NOT NULL COLLATE pg_catalog."C",
    reason text NOT NULL COLLATE pg_catalog."C",
    at bigint NOT NULL,
    data bytea NOT NULL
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
CREATE TABLE troupe_feed (
    type text NOT NULL COLLATE pg_catalog."C",
    "position" bigint DEFAULT 0 NOT NULL,
    id bigint NOT NULL,
    entries bytea NOT NULL
)
WITH (toast_tuple_target='8160');
CREATE TABLE troupe_format (
    module text NOT NULL COLLATE pg_catalog."C",
    version bigint NOT NULL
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
    leaving boolean NOT NULL
);
CREATE TABLE troupe_message_id (
    token bytea NOT NULL,
    kind text NOT NULL COLLATE pg_catalog."C",
    digest bytea NOT NULL,
    expires bigint NOT NULL,
    reply bytea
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
    lease_ms bigint NOT NULL
);
ALTER TABLE troupe_node ALTER COLUMN id ADD GENERATED ALWAYS AS IDENTITY (
    SEQUENCE NAME troupe_node_id_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1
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
    missed_at bigint DEFAULT 0 NOT NULL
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
INSERT INTO troupe_format VALUES ('durable', 1);
INSERT INTO troupe_format VALUES ('projection', 1);
INSERT INTO troupe_format VALUES ('cluster', 1);
INSERT INTO troupe_member VALUES (1, 'old', '127.0.0.1:38123', '\x3082011b3081c1a003020102020101300a06082a8648ce3d04030230163114301206035504030c0b74726f7570652d6e6f64653020170d3730303130313030303030305a180f39393939313233313233353935395a30163114301206035504030c0b74726f7570652d6e6f64653059301306072a8648ce3d020106082a8648ce3d030107034200047f436a8514b6dddf63de7d4f28d8f032c3d450d6c341a5947a253bc1a8dc86c7f63f137680ceffd72ec5d8305becf6d0d6d0b224b1d4506c2856222160e17cc8300a06082a8648ce3d0403020349003046022100d84de56f180ffe7ad959f400793737591addb8b132525dfc68483b751dccbf4e0221008475241042d7ff0fb30c2edba96c5938d7ab6f1351023bb23714da6e7c2a10a3', 'room', false);
INSERT INTO troupe_name VALUES ('lobby', 1, 'Job', '\x0100000000000000010001312f757365722f6c6f626279');
INSERT INTO troupe_node OVERRIDING SYSTEM VALUE VALUES (1, 'the actor system old', 0, 1798894131046, 6000);
INSERT INTO troupe_receipt OVERRIDING SYSTEM VALUE VALUES (1, 1, 0);
INSERT INTO troupe_shard VALUES ('room', 0, 1, 1, NULL);
INSERT INTO troupe_shard VALUES ('room', 1, 1, 1, NULL);
INSERT INTO troupe_shard VALUES ('room', 2, 1, 1, NULL);
INSERT INTO troupe_shard VALUES ('room', 3, 1, 1, NULL);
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
ALTER TABLE ONLY troupe_feed
    ADD CONSTRAINT troupe_feed_pkey PRIMARY KEY (type, "position", id);
ALTER TABLE ONLY troupe_format
    ADD CONSTRAINT troupe_format_pkey PRIMARY KEY (module);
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
ALTER TABLE ONLY troupe_timer
    ADD CONSTRAINT troupe_timer_pkey PRIMARY KEY (type, entity, name);
CREATE INDEX troupe_dead_letter_entity ON troupe_dead_letter USING btree (entity, id);
CREATE INDEX troupe_departed_position ON troupe_departed USING btree (type, "position");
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
