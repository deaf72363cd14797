CREATE TABLE troupe_dead_letter (
    type text NOT NULL COLLATE pg_catalog."C",
    id bigint NOT NULL,
    entity text NOT NULL COLLATE pg_catalog."C",
    reason text NOT NULL COLLATE pg_catalog."C",
    at bigint NOT NULL,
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
CREATE TABLE troupe_message_id (
    token bytea NOT NULL,
    digest bytea NOT NULL,
    reply bytea,
    expires bigint NOT NULL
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
INSERT INTO troupe_dead_letter VALUES ('diary', 9437185, 'dead', 'java.io.IOException: boom', 1798882238156, '\xacd522871b273ac704b3763cd0c6ba51b9d4cb6b000000000000000000000c6d61696c2d36323931343537a1655772697465bf647465787466706f69736f6eff');
INSERT INTO troupe_entity VALUES ('diary', 'é', 68719476737);
INSERT INTO troupe_feed VALUES ('diary', 0, 2097153, '\x00000010000000010000000000000001');
INSERT INTO troupe_feed VALUES ('diary', 0, 3145729, '\x00000010000000010000000000000002');
INSERT INTO troupe_feed VALUES ('diary', 0, 4194305, '\x00000010000000010000000000000003');
INSERT INTO troupe_feed VALUES ('diary', 0, 5242881, '\x00000010000000010000000000000004');
INSERT INTO troupe_format VALUES ('durable', 1);
INSERT INTO troupe_journal VALUES (68719476737, 1, '\xbdbf3f8800000001000001a2d5bc9ea1a1675772697474656ebf64746578746130ff');
INSERT INTO troupe_journal VALUES (68719476737, 2, '\x8f89da5800000001000001a2d5bc9ea6a1675772697474656ebf64746578746131ff');
INSERT INTO troupe_journal VALUES (68719476737, 3, '\x60e9b8c300000001000001a2d5bc9eaea1675772697474656ebf64746578746132ff');
INSERT INTO troupe_journal VALUES (68719476737, 4, '\x4c219aca00000001000001a2d5bc9eb3a1675772697474656ebf64746578746133ff');
INSERT INTO troupe_mail VALUES ('diary', 'mail', 11534337, 206, '\x9e97b99e8966eec8fcdc8ae360147074c2db99eb6320d0e7077f7e45', '\x23c5d35823779f0be8c96fc30f506c56', '\x7f4f0ed20af7651916cd43dd8448eb211c80319c00000000000000000000016da1655772697465bf6474657874657472616365ff');
INSERT INTO troupe_message_id VALUES ('\xaf83a49fca0627d46b8ebb85e2f42e6deaf9cccf851be4782c60adb1', '\x28570abcf9d222b3b22c700964922bdc', '\x0001', 4952482239000);
INSERT INTO troupe_message_id VALUES ('\xaf83a49fca0627d46b8ebb8578ce54d33bac5e0b7e6dbf1caa467c52', '\x063c4389e5ef9f04c7516e2bd4e8eef1', '\x0002', 4952482239000);
INSERT INTO troupe_message_id VALUES ('\xaf83a49fca0627d46b8ebb850905ff67c9e0837b6d1271bd56040646', '\x72fa385406d8bfa22209a293ed3fb885', '\x0003', 4952482239000);
INSERT INTO troupe_message_id VALUES ('\xaf83a49fca0627d46b8ebb8572ae46a4452d939a86d904184aee9fd2', '\x59ce85390cc7588ceba42d8ceb531eed', '\x0004', 4952482239000);
INSERT INTO troupe_receipt OVERRIDING SYSTEM VALUE VALUES (10, 2, 0);
INSERT INTO troupe_receipt OVERRIDING SYSTEM VALUE VALUES (11, 2, 1);
INSERT INTO troupe_snapshot VALUES (68719476737, 3, -7948717279242420798, '\xc4d4df4da167456e7472696573bf6574657874739f613061316132ffff');
INSERT INTO troupe_timer VALUES ('diary', 'timers', 'century', 8388609, 153, 4952482238148, 3153600000000, '\x522f15d6fd9a735a7d637c2245b8e694631bad3d0000000000000000000000a1655772697465bf64746578746763656e74757279ff');
INSERT INTO troupe_timer VALUES ('diary', 'timers', 'due', 8388610, 153, 1798882248148, 0, '\x5a964394fd9a735a7d637c2245b8e694631bad3d0000000000000000000000a1655772697465bf64746578746472616e67ff');
SELECT pg_catalog.setval('troupe_node_id_seq', 2, true);
SELECT pg_catalog.setval('troupe_receipt_number_seq', 11, true);
ALTER TABLE ONLY troupe_dead_letter
    ADD CONSTRAINT troupe_dead_letter_pkey PRIMARY KEY (type, id);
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
ALTER TABLE ONLY troupe_message_id
    ADD CONSTRAINT troupe_message_id_pkey PRIMARY KEY (token);
ALTER TABLE ONLY troupe_node
    ADD CONSTRAINT troupe_node_pkey PRIMARY KEY (id);
ALTER TABLE ONLY troupe_receipt
    ADD CONSTRAINT troupe_receipt_node_n_key UNIQUE (node, n);
ALTER TABLE ONLY troupe_receipt
    ADD CONSTRAINT troupe_receipt_pkey PRIMARY KEY (number);
ALTER TABLE ONLY troupe_snapshot
    ADD CONSTRAINT troupe_snapshot_pkey PRIMARY KEY (entity);
ALTER TABLE ONLY troupe_timer
    ADD CONSTRAINT troupe_timer_pkey PRIMARY KEY (type, entity, name);
CREATE INDEX troupe_dead_letter_entity ON troupe_dead_letter USING btree (type, entity, id);
CREATE INDEX troupe_mail_token ON troupe_mail USING btree (token) WHERE (token IS NOT NULL);
CREATE INDEX troupe_message_id_expires ON troupe_message_id USING btree (expires);
CREATE INDEX troupe_timer_due ON troupe_timer USING btree (type, due, entity);
CREATE INDEX troupe_timer_entity ON troupe_timer USING btree (type, entity, due, id);
