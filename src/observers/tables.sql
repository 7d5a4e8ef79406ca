CREATE FUNCTION epicenter_internal.measurement_key(asset text) RETURNS text
LANGUAGE c IMMUTABLE STRICT AS 'MODULE_PATHNAME', 'epicenter_measurement_key';
GRANT EXECUTE ON FUNCTION epicenter_internal.measurement_key TO epicenter_admin;

CREATE TABLE epicenter_internal.measurement (
    id             bigint GENERATED ALWAYS AS IDENTITY,
    measured_at    timestamptz NOT NULL CHECK (isfinite(measured_at)),
    value          float8,
    target_id      int,    -- NULL for a row that was reported, not profiled
    sample_percent float4,
    asset          text NOT NULL,
    asset_key      text COLLATE "C" NOT NULL GENERATED ALWAYS AS (epicenter_internal.measurement_key(asset)) STORED,
    metric         text NOT NULL,
    column_name    text NOT NULL,  -- empty for the whole table
    details        jsonb,
    source         text,
    visible_to     text,   -- the role that may see a value that could be one of the table's own
    PRIMARY KEY (asset_key, id));
CREATE INDEX measurement_series ON epicenter_internal.measurement (asset_key, metric, column_name, measured_at, id);
CREATE INDEX measurement_age ON epicenter_internal.measurement (measured_at);
