-- The settled tables. Only the settler writes them, holding lock_topic('incidents'). rows.cpp knows the
-- order of their columns.

CREATE SEQUENCE epicenter_internal.incident_id;
CREATE TABLE epicenter_internal.incident (
    id               bigint PRIMARY KEY,
    status           text NOT NULL,
    root_failure_id  bigint NOT NULL,
    root_asset       text NOT NULL,
    root_kind        text,
    root_inferred    boolean NOT NULL,
    evidence         text,
    severity         text NOT NULL,
    title            text NOT NULL,
    description      text NOT NULL,
    assignee         text,
    alert_count      bigint NOT NULL,
    failing_assets   integer NOT NULL,
    downstream_count integer NOT NULL,
    impact_score     integer NOT NULL,
    opened_at        timestamptz NOT NULL,
    last_alert_at    timestamptz,
    acknowledged_at  timestamptz,
    snoozed_until    timestamptz,
    recovering_since timestamptz,
    resolved_at      timestamptz,  -- set for merged incidents too
    resolution       text,
    merged_into      bigint,
    split_from       bigint)
WITH (fillfactor = 80);
CREATE INDEX incident_open ON epicenter_internal.incident (id) WHERE resolved_at IS NULL;
CREATE INDEX incident_merged_into ON epicenter_internal.incident (merged_into) WHERE merged_into IS NOT NULL;

CREATE TABLE epicenter_internal.failure (
    id                bigint PRIMARY KEY,  -- its first alert's
    incident_id       bigint NOT NULL,
    open              boolean NOT NULL,    -- its incident is
    asset             text NOT NULL,
    placed            boolean NOT NULL,    -- lineage knows the asset
    reported_as       text NOT NULL,
    monitor           text,
    column_name       text,
    kind              text,
    severity          text NOT NULL,
    firing            boolean NOT NULL,
    is_root           boolean NOT NULL,
    hops              integer,
    first_seen        timestamptz NOT NULL,
    last_seen         timestamptz NOT NULL,
    last_alert_id     bigint NOT NULL,     -- the latest firing one
    occurrences       bigint NOT NULL,
    cleared_at        timestamptz,
    expires_at        timestamptz,
    joined_at         timestamptz NOT NULL,
    pinned            boolean NOT NULL,
    inferred          boolean NOT NULL,    -- a suspected root, not a member
    inference_refused boolean NOT NULL)
WITH (fillfactor = 80);
CREATE INDEX failure_open ON epicenter_internal.failure (id) WHERE open;
CREATE INDEX failure_incident ON epicenter_internal.failure (incident_id);
CREATE INDEX failure_asset ON epicenter_internal.failure (asset);

-- A row for each failure each time that it is settled with new alerts, so no row is ever rewritten to grow.
CREATE TABLE epicenter_internal.alert_link (
    failure_id bigint NOT NULL,
    alert_ids  bigint[] NOT NULL);
ALTER TABLE epicenter_internal.alert_link REPLICA IDENTITY FULL;
CREATE INDEX alert_link_failure ON epicenter_internal.alert_link (failure_id);

-- A row for each check that has passed, or has been in a resolved incident.
CREATE TABLE epicenter_internal.check_state (
    id                bigint PRIMARY KEY,
    asset             text NOT NULL,  -- the full name, or the folded name if it is not placed
    placed            boolean NOT NULL,
    monitor           text,
    column_name       text,
    kind              text,
    passed_at         timestamptz,
    passed_alert_id   bigint,
    last_failure_id   bigint,
    resolved_at       timestamptz,
    auto_resolved     boolean NOT NULL,
    known_error_until timestamptz)
WITH (fillfactor = 70);
CREATE INDEX check_state_asset ON epicenter_internal.check_state (asset);
CREATE INDEX check_state_known_error ON epicenter_internal.check_state (id) WHERE known_error_until IS NOT NULL;

CREATE SEQUENCE epicenter_internal.activity_id;
CREATE TABLE epicenter_internal.activity (
    id          bigint PRIMARY KEY DEFAULT nextval('epicenter_internal.activity_id'),
    incident_id bigint NOT NULL,
    at          timestamptz NOT NULL,
    actor       text NOT NULL,
    action      text NOT NULL,
    detail      text);
CREATE INDEX activity_incident ON epicenter_internal.activity (incident_id);

-- What a language model wrote. It stands while the incident keeps that root.
CREATE TABLE epicenter_internal.model_description (
    incident_id bigint PRIMARY KEY,
    root_asset  text NOT NULL,
    body        text NOT NULL,
    written_at  timestamptz NOT NULL);

-- A row for each INSERT into alerts that has not been settled. Writers only append here, and the key cannot
-- collide, so they never wait for each other.
CREATE SEQUENCE epicenter_internal.draft_id;
CREATE TABLE epicenter_internal.draft (
    xid        xid8 NOT NULL,
    id         bigint NOT NULL,       -- drawn after the writer has read all drafts that it can see
    created_at timestamptz NOT NULL,
    alert_ids  bigint[] NOT NULL,
    decisions  bigint[] NOT NULL,     -- see core/grouping/decisions.hpp
    PRIMARY KEY (xid, id));
ALTER TABLE epicenter_internal.draft ALTER alert_ids SET STORAGE EXTERNAL, ALTER decisions SET STORAGE EXTERNAL;

-- One row, on how far the settler has come. None of it means anything in another database.
CREATE TABLE epicenter_internal.settler (
    lineage_stamp  text NOT NULL DEFAULT '',    -- what the settled tables were grouped under
    settings_stamp text NOT NULL DEFAULT '',
    drafts_from    xid8 NOT NULL DEFAULT '0',   -- no draft is left with a lower xid, so scans skip the dead ones
    swept_at       timestamptz,
    passes_until   timestamptz NOT NULL DEFAULT 'infinity')  -- no check_state.passed_at is later
WITH (fillfactor = 20);
ALTER TABLE epicenter_internal.settler REPLICA IDENTITY FULL;
INSERT INTO epicenter_internal.settler DEFAULT VALUES;
SELECT pg_extension_config_dump('epicenter_internal.settler', 'WHERE false');

-- Our own writes fire no statement trigger, so this sees only a restore, which caches must not miss.
CREATE FUNCTION epicenter_internal.notice_restore() RETURNS trigger
LANGUAGE plpgsql SECURITY DEFINER SET search_path = pg_catalog, pg_temp AS $$
BEGIN
    UPDATE epicenter_internal.stamp SET value = DEFAULT WHERE topic = 'incidents';
    UPDATE epicenter_internal.settler SET drafts_from = DEFAULT, lineage_stamp = DEFAULT, passes_until = DEFAULT;
    RETURN NULL;
END $$;
CREATE TRIGGER notice_restore AFTER INSERT ON epicenter_internal.incident
EXECUTE FUNCTION epicenter_internal.notice_restore();
CREATE TRIGGER notice_restore AFTER INSERT ON epicenter_internal.failure
EXECUTE FUNCTION epicenter_internal.notice_restore();
CREATE TRIGGER notice_restore AFTER INSERT ON epicenter_internal.check_state
EXECUTE FUNCTION epicenter_internal.notice_restore();
CREATE TRIGGER notice_restore AFTER INSERT ON epicenter_internal.draft
EXECUTE FUNCTION epicenter_internal.notice_restore();

-- The presets live in code. reach 'none' forbids the pair.
CREATE TABLE epicenter_internal.grouping_override (
    cause     text NOT NULL,
    effect    text NOT NULL,
    reach     text NOT NULL,
    by_column boolean NOT NULL,
    PRIMARY KEY (cause, effect));
SELECT epicenter_internal.stamp_changes('epicenter_internal.grouping_override', 'settings');

