-- Every write holds the lineage lock (see change.hpp), which is what keeps these tables free of
-- duplicates and dangling ids.

-- Who says so: one part of an imported source, or the rows inserted by hand under one source name.
CREATE TABLE epicenter_internal.origin (
    id           int GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    source       text NOT NULL,
    scope        text NOT NULL,
    imported     boolean NOT NULL,
    refreshed_at timestamptz NOT NULL DEFAULT now(),
    UNIQUE (source, scope, imported));

-- The first five columns are all that a connection loads. They hold the values in force, worked out from
-- the user's own (own_*), the claims and the owner patterns whenever one of those changes.
CREATE SEQUENCE epicenter_internal.asset_id AS int;
CREATE TABLE epicenter_internal.asset (
    id              int PRIMARY KEY,
    name            text NOT NULL,
    asset_type      text NOT NULL,
    owner           text,
    criticality     text NOT NULL,
    source          text NOT NULL,
    imported        boolean NOT NULL,
    own_type        text,
    own_owner       text,
    own_criticality text,
    lookup_key      text COLLATE "C" NOT NULL);
CREATE INDEX asset_by_name ON epicenter_internal.asset (name);
CREATE INDEX asset_by_key ON epicenter_internal.asset (lookup_key);

-- What an import says about an asset.
CREATE TABLE epicenter_internal.asset_claim (
    asset_id    int,
    origin_id   int,
    builds      boolean NOT NULL,
    asset_type  text,
    owner       text,
    criticality text,
    PRIMARY KEY (asset_id, origin_id));
CREATE INDEX ON epicenter_internal.asset_claim (origin_id);

-- rule is a names::Rule. A name left by a rename has origin 0.
CREATE TABLE epicenter_internal.other_name (
    asset_id   int NOT NULL,
    rule       int NOT NULL,
    name       text NOT NULL,
    origin_id  int NOT NULL,
    lookup_key text COLLATE "C" NOT NULL);
CREATE INDEX ON epicenter_internal.other_name (asset_id);
CREATE INDEX ON epicenter_internal.other_name (origin_id);
CREATE INDEX ON epicenter_internal.other_name (lookup_key);

CREATE TABLE epicenter_internal.edge (
    upstream_id       int NOT NULL,
    downstream_id     int NOT NULL,
    upstream_column   text,
    downstream_column text,
    origin_id         int NOT NULL);
CREATE INDEX ON epicenter_internal.edge (upstream_id, downstream_id);
CREATE INDEX ON epicenter_internal.edge (downstream_id);
CREATE INDEX ON epicenter_internal.edge (origin_id);

CREATE TABLE epicenter_internal.owner_pattern (
    pattern text PRIMARY KEY,
    owner   text NOT NULL);

-- Without a key, a publication of all tables would forbid deleting their rows.
ALTER TABLE epicenter_internal.other_name REPLICA IDENTITY FULL;
ALTER TABLE epicenter_internal.edge REPLICA IDENTITY FULL;

SELECT epicenter_internal.stamp_changes(relation, 'lineage')
FROM unnest(ARRAY['epicenter_internal.asset', 'epicenter_internal.other_name',
                  'epicenter_internal.edge']::regclass[]) relation;
