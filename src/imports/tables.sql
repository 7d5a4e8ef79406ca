-- A source's row is also its lock: every import updates it first.
CREATE TABLE epicenter_internal.import_source (
    source         text PRIMARY KEY,
    format         text,
    last_report_at timestamptz)
WITH (fillfactor = 50);

-- The last word on each check, which tells news from a repeat (core/formats/ledger.hpp).
CREATE TABLE epicenter_internal.import_check (
    source      text COLLATE "C",
    subject     text COLLATE "C",
    project     text COLLATE "C",
    aspect      text COLLATE "C",
    asset       text NOT NULL,
    monitor     text NOT NULL,
    column_name text NOT NULL,
    kind        text NOT NULL,
    severity    text NOT NULL,
    message     text NOT NULL,
    details     text NOT NULL,
    firing      boolean NOT NULL,
    occurred_at timestamptz NOT NULL,
    began_at    timestamptz,
    received_at timestamptz NOT NULL,
    heard       bigint[] NOT NULL DEFAULT '{}',
    PRIMARY KEY (subject, source, project, aspect))
WITH (fillfactor = 70);
-- The project '?' marks a dbt node that no manifest had described.
CREATE INDEX ON epicenter_internal.import_check (source) WHERE firing OR project = '?';

CREATE TABLE epicenter_internal.dbt_project (
    id            int GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    source        text NOT NULL,
    project       text NOT NULL,
    invocation_id text NOT NULL,
    generated_at  timestamptz,  -- of the newest manifest seen
    UNIQUE (source, project));

-- Where each node's results belong (formats::Placement).
CREATE TABLE epicenter_internal.dbt_node (
    project_id  int,
    node        text COLLATE "C",
    role        int NOT NULL,
    direct      boolean NOT NULL,
    ignored     boolean NOT NULL,
    asset       text NOT NULL,
    name        text NOT NULL,
    column_name text NOT NULL,
    kind        text NOT NULL,
    severity    text NOT NULL,
    PRIMARY KEY (project_id, node));

-- The runs that a job's lineage comes from, and those that more events may come for (formats::JobRun).
CREATE TABLE epicenter_internal.openlineage_run (
    source       text COLLATE "C",
    job          text COLLATE "C",
    run          text COLLATE "C",
    arrival      bigint NOT NULL,
    parent       text COLLATE "C" NOT NULL,
    began_at     timestamptz NOT NULL,
    completed_at timestamptz,
    failed_at    timestamptz,
    declaration  boolean NOT NULL,
    error        text NOT NULL,
    facts        text[] NOT NULL,  -- five elements a fact
    PRIMARY KEY (source, job, run));
CREATE INDEX ON epicenter_internal.openlineage_run (parent) WHERE failed_at IS NOT NULL;
CREATE INDEX ON epicenter_internal.openlineage_run (run) WHERE failed_at IS NOT NULL;

-- The table that a symlink has put at each path.
CREATE TABLE epicenter_internal.openlineage_location (
    source  text COLLATE "C",
    path    text COLLATE "C",
    dataset text NOT NULL,
    PRIMARY KEY (source, path));

CREATE TABLE epicenter_internal.expected_report (
    source        text PRIMARY KEY,
    every         interval NOT NULL,
    expected_from timestamptz NOT NULL DEFAULT clock_timestamp(),
    -- The latest alert that carried this source's name, among those up to alerts_seen.
    last_alert_at timestamptz,
    alerts_seen   bigint NOT NULL DEFAULT 0,
    -- While our alert is firing, the report that it was raised after.
    silent_after  timestamptz,
    checked_at    timestamptz);
