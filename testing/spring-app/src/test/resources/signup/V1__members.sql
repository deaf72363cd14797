CREATE TABLE member (name text PRIMARY KEY);
CREATE TABLE activation (name text NOT NULL);
