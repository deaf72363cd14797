CREATE TABLE troupe_run (
  workflow {text}, run {text}, state {text} NOT NULL, started bigint NOT NULL, changed bigint NOT NULL,
  child bigint NOT NULL, PRIMARY KEY (run, workflow)) {clustered};
CREATE INDEX troupe_run_state ON troupe_run (workflow, state, started, run);
INSERT INTO troupe_format VALUES ('workflow', 1);
INSERT INTO troupe_run VALUES ('order', 'paying', 'RUNNING', 1700000000001000, 1700000000016000, 0);
INSERT INTO troupe_run VALUES ('order', 'sleeping', 'WAITING', 1700000000017000, 1700000000024000, 0);
INSERT INTO troupe_run VALUES ('order', 'parent', 'WAITING', 1700000000025000, 1700000000029000, 0);
INSERT INTO troupe_run VALUES ('order', 'cancelled', 'COMPENSATING', 1700000000030000, 1700000000039000, 0);
INSERT INTO troupe_run VALUES ('parcel', 'dddddddddddddddddddddddddddddddd-000002', 'COMPLETED', 1700000000040000, 1700000000043000, 1);
INSERT INTO troupe_run VALUES ('parcel', '00000000000000000000000000000000-000002', 'COMPLETED', 1700000000044000, 1700000000047000, 1);
INSERT INTO troupe_run VALUES ('order', 'failed', 'FAILED', 1700000000048000, 1700000000058000, 0);
