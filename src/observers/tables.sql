CREATE TABLE epicenter_internal.observer (
    id         int GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    name       text NOT NULL UNIQUE,
    owner      text NOT NULL,  -- the role that profiles run as
    every      interval NOT NULL,
    enabled    boolean NOT NULL DEFAULT true,
    row_budget bigint NOT NULL,
    timeout    interval NOT NULL,
    time_zone  text NOT NULL);

CREATE TABLE epicenter_internal.observer_rule (
    id          int GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    observer_id int NOT NULL,
    name        text NOT NULL,
    kind        text NOT NULL,
    options     jsonb NOT NULL,
    UNIQUE (observer_id, name));

-- One asset of one observer. A run, and any change to the observer, holds this row's lock.
CREATE TABLE epicenter_internal.observer_target (
    id             int GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    observer_id    int NOT NULL,
    asset          text NOT NULL,
    schema_name    text,  -- both NULL for a table that lives elsewhere
    table_name     text,
    added_at       timestamptz NOT NULL DEFAULT now(),
    ran_at         timestamptz,
    failures       int NOT NULL DEFAULT 0,  -- runs in a row
    error          text,
    sample_percent float4,
    fingerprint    bigint,  -- of the rows, to tell when they last changed
    changed_at     timestamptz,
    UNIQUE (observer_id, asset));

-- What each check last reported, so that whatever fired is cleared, under the name that it fired under.
CREATE TABLE epicenter_internal.observer_check (
    target_id   int NOT NULL,
    rule_id     int NOT NULL,  -- 0 for the run itself
    column_name text NOT NULL,
    asset       text NOT NULL,
    monitor     text NOT NULL,
    kind        text NOT NULL,
    severity    text,          -- NULL when it passes
    message     text NOT NULL,
    former_type text,          -- of a column whose schema changed; empty if there was no such column
    reported_at timestamptz NOT NULL,
    PRIMARY KEY (target_id, rule_id, column_name));

-- The measurement behind each firing alert. The alert's details say so too, but anyone may write those.
CREATE TABLE epicenter_internal.observer_alert (
    alert_id    bigint PRIMARY KEY,
    measured_at timestamptz NOT NULL);

-- The next three are not dumped: the first run after a restore makes them afresh.

-- Apart from observer_target, so that claiming a run never waits for a person's open transaction.
CREATE TABLE epicenter_internal.observer_turn (
    target_id int PRIMARY KEY,
    began_at  timestamptz NOT NULL);
SELECT pg_extension_config_dump('epicenter_internal.observer_turn', 'WHERE false');

-- One metric of one table or column under one rule: its latest finding, and what has been learned.
CREATE TABLE epicenter_internal.observer_series (
    target_id      int NOT NULL,
    rule_id        int NOT NULL,
    metric         text NOT NULL,
    column_name    text NOT NULL,
    asset_keys     text[] NOT NULL,  -- the spellings that its measurements were read under
    seen_id        bigint NOT NULL,  -- the greatest id among them
    measured_at    timestamptz NOT NULL,
    measurement_id bigint NOT NULL,
    learning       boolean NOT NULL,
    severity       text,
    confidence     float8,
    value          float8,           -- these four are NULL where they could show a raw value
    expected       float8,
    low            float8,
    high           float8,
    message        text NOT NULL,
    -- The detector as it stood after one measurement. It is large, so it is saved only now and then.
    state          bytea,
    state_at       timestamptz,
    state_id       bigint,
    state_lessons  text NOT NULL,
    PRIMARY KEY (target_id, rule_id, metric, column_name));
SELECT pg_extension_config_dump('epicenter_internal.observer_series', 'WHERE false');

-- What a column's next distribution is compared with. Its quantiles are raw values: no view shows them.
CREATE TABLE epicenter_internal.observer_distribution (
    target_id   int NOT NULL,
    column_name text NOT NULL,
    taken_at    timestamptz NOT NULL,
    hashes      bigint[] NOT NULL,
    shares      float8[] NOT NULL,
    complete    boolean NOT NULL,
    quantiles   float8[] NOT NULL,
    PRIMARY KEY (target_id, column_name));
SELECT pg_extension_config_dump('epicenter_internal.observer_distribution', 'WHERE false');

CREATE FUNCTION epicenter_internal.measurement_key(asset text) RETURNS text
LANGUAGE c IMMUTABLE STRICT AS 'MODULE_PATHNAME', 'epicenter_measurement_key';
GRANT EXECUTE ON FUNCTION epicenter_internal.measurement_key TO epicenter_admin;

CREATE TABLE epicenter_internal.measurement (
    id             bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,  -- 18 cannot publish a generated key
    measured_at    timestamptz NOT NULL CHECK (measured_at BETWEEN '0001-01-01 UTC' AND '9999-12-31 UTC'),
    value          float8,
    margin         float8 NOT NULL DEFAULT 0,  -- by how much chance alone can change the value
    target_id      int,    -- NULL for a row that was reported, not profiled
    sample_percent float4,
    asset          text NOT NULL,
    asset_key      text COLLATE "C" NOT NULL GENERATED ALWAYS AS (epicenter_internal.measurement_key(asset)) STORED,
    metric         text NOT NULL,
    column_name    text NOT NULL,  -- empty for the whole table
    details        jsonb,
    source         text,
    visible_to     text);  -- the role that may see a value that could be one of the table's own
CREATE INDEX measurement_arrival ON epicenter_internal.measurement (asset_key, id);
CREATE INDEX measurement_series ON epicenter_internal.measurement (asset_key, metric, column_name, measured_at, id);
CREATE INDEX measurement_age ON epicenter_internal.measurement (measured_at);
