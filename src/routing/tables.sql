-- `options` holds secrets. `revision` changes when an admin edits or retries it.
CREATE TABLE epicenter_internal.destination (
    name       text PRIMARY KEY,
    service    text NOT NULL,
    options    jsonb NOT NULL,
    revision   uuid NOT NULL DEFAULT gen_random_uuid(),
    revised_at timestamptz NOT NULL DEFAULT clock_timestamp());

CREATE TABLE epicenter_internal.route (
    owner     text PRIMARY KEY,
    page_to   text,
    notify_to text,
    page_at   text NOT NULL);

CREATE TABLE epicenter_internal.operating_hours (
    owner     text PRIMARY KEY,
    days      int[] NOT NULL,
    from_time time NOT NULL,
    to_time   time NOT NULL,
    time_zone text NOT NULL);

-- Never pruned, since observers keep these spells out of their baselines.
CREATE TABLE epicenter_internal.blackout (
    id         bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    starts_at  timestamptz NOT NULL,
    ends_at    timestamptz NOT NULL,
    reason     text NOT NULL,
    asset      text,
    kinds      text[],
    created_by text NOT NULL DEFAULT epicenter_internal.actor(),
    created_at timestamptz NOT NULL DEFAULT now());

CREATE TABLE epicenter_internal.mute (
    id         bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    asset      text NOT NULL,
    monitor    text,
    until      timestamptz NOT NULL,
    reason     text NOT NULL,
    created_by text NOT NULL DEFAULT epicenter_internal.actor(),
    created_at timestamptz NOT NULL DEFAULT now(),
    lifted_by  text);

-- Messages and holds are listed together, so they share their numbers.
CREATE SEQUENCE epicenter_internal.notification_id;

-- The outbox, and also the record of who has been told what. See core/routing/message.hpp.
CREATE TABLE epicenter_internal.message (
    id          bigint PRIMARY KEY DEFAULT nextval('epicenter_internal.notification_id'),
    key         uuid NOT NULL DEFAULT gen_random_uuid(),
    incident_id bigint,
    purpose     text NOT NULL,
    event       text NOT NULL,
    owner       text,
    destination text NOT NULL,
    service     text NOT NULL,
    owners      text[] NOT NULL DEFAULT '{}',
    about       bigint[] NOT NULL DEFAULT '{}',
    lead        text,
    activity    bigint NOT NULL DEFAULT 0,
    fingerprint bigint NOT NULL DEFAULT 0,
    severity    text NOT NULL DEFAULT 'info',
    payload     jsonb NOT NULL,
    created_at  timestamptz NOT NULL DEFAULT clock_timestamp(),
    awaited     bigint[],  -- a digest is resolved when these incidents have ended

    -- Delivery alone writes the rest.
    status          text NOT NULL DEFAULT 'pending',
    reason          text,
    attempts        int NOT NULL DEFAULT 0,
    next_attempt_at timestamptz NOT NULL DEFAULT '-infinity',  -- while it is claimed, the end of the lease
    claimed_by      int,
    first_tried_at  timestamptz,
    finished_at     timestamptz,
    revision        uuid,   -- the destination's, at the last attempt
    opened_with     jsonb,  -- secret: the URL and routing key of a pager alert, until it is closed
    posted_channel  text,
    posted_ts       text,
    post_anew       boolean NOT NULL DEFAULT false);
CREATE INDEX ON epicenter_internal.message (incident_id);
CREATE INDEX ON epicenter_internal.message (created_at);
CREATE INDEX ON epicenter_internal.message (destination, (purpose <> 'page'), id) WHERE status = 'pending';
CREATE INDEX ON epicenter_internal.message (destination) WHERE status = 'failed';
CREATE INDEX ON epicenter_internal.message (id) WHERE awaited IS NOT NULL;

-- A message that was not sent when it was due, and why.
CREATE TABLE epicenter_internal.hold (
    id          bigint PRIMARY KEY DEFAULT nextval('epicenter_internal.notification_id'),
    incident_id bigint NOT NULL,
    purpose     text NOT NULL,
    event       text NOT NULL,
    owner       text,
    destination text NOT NULL,
    reason      text NOT NULL,
    source_id   bigint,  -- the mute or the blackout
    detail      text,
    held_at     timestamptz NOT NULL,
    held_until  timestamptz NOT NULL,
    outcome     text NOT NULL DEFAULT 'held');
CREATE INDEX ON epicenter_internal.hold (incident_id);
CREATE INDEX ON epicenter_internal.hold (source_id) WHERE source_id IS NOT NULL;
CREATE INDEX ON epicenter_internal.hold (held_until) WHERE reason = 'daily_limit' AND outcome = 'held';

-- When to plan each incident next. It leaves once its end has been announced.
CREATE TABLE epicenter_internal.agenda (
    incident_id bigint PRIMARY KEY,
    due_at      timestamptz NOT NULL,
    row_version text,  -- the incident's xmin when it was last seen
    rest_until  timestamptz NOT NULL DEFAULT '-infinity',
    error       text);
CREATE INDEX ON epicenter_internal.agenda (due_at);

-- How far the agenda has caught up. Its one row is also the planner's lock.
CREATE TABLE epicenter_internal.agenda_progress (
    only_row       boolean PRIMARY KEY DEFAULT true CHECK (only_row),
    activity_id    bigint NOT NULL DEFAULT 0,
    incident_stamp text,
    rule_stamp     text)
WITH (fillfactor = 10);
INSERT INTO epicenter_internal.agenda_progress DEFAULT VALUES;
SELECT pg_extension_config_dump('epicenter_internal.agenda_progress', 'WHERE false');

-- A row asks for every open incident to be planned again. Writers only append, so an admin's open
-- transaction never delays a page.
CREATE TABLE epicenter_internal.replan_request (id uuid PRIMARY KEY DEFAULT gen_random_uuid());
SELECT pg_extension_config_dump('epicenter_internal.replan_request', 'WHERE false');

CREATE FUNCTION epicenter_internal.request_replan() RETURNS trigger
LANGUAGE plpgsql SECURITY DEFINER SET search_path = pg_catalog, pg_temp AS $$
BEGIN
    INSERT INTO epicenter_internal.replan_request DEFAULT VALUES;
    PERFORM epicenter_internal.wake_workers();
    RETURN NULL;
END $$;

-- The database that may send. A dump leaves this row out and a template copy has another OID, while
-- pg_upgrade and a standby keep both.
CREATE TABLE epicenter_internal.sender (
    only_row     boolean PRIMARY KEY DEFAULT true CHECK (only_row),
    database_oid bigint NOT NULL,
    held_because text);
SELECT pg_extension_config_dump('epicenter_internal.sender', 'WHERE false');

DO $$
DECLARE
    relation text;
BEGIN
    FOREACH relation IN ARRAY ARRAY['destination', 'route', 'operating_hours', 'blackout', 'mute', 'sender'] LOOP
        EXECUTE format('CREATE TRIGGER replan AFTER INSERT OR UPDATE OR DELETE ON epicenter_internal.%I '
                       'EXECUTE FUNCTION epicenter_internal.request_replan()', relation);
    END LOOP;
END $$;

CREATE VIEW epicenter_internal.this_database AS
SELECT oid::bigint FROM pg_database WHERE datname = current_database();

-- `held_because` is 'restored', 'paused' or NULL. `noticed` is false until a copy has a row of its own.
CREATE VIEW epicenter_internal.sending AS
SELECT CASE WHEN s.only_row THEN s.held_because
            WHEN EXISTS (SELECT FROM epicenter_internal.destination)
              OR EXISTS (SELECT FROM epicenter_internal.message) THEN 'restored' END AS held_because,
       s.only_row IS NOT NULL AS noticed
FROM epicenter_internal.this_database d
LEFT JOIN epicenter_internal.sender s ON s.database_oid = d.oid;

CREATE FUNCTION epicenter_internal.is_open(incident bigint) RETURNS boolean
LANGUAGE sql STABLE
RETURN EXISTS (SELECT FROM epicenter_internal.incident i WHERE i.id = incident AND i.resolved_at IS NULL);

-- A merged incident's story goes on in its survivor.
CREATE VIEW epicenter_internal.survivor AS
SELECT i.id AS of_id, s.id, s.title, s.impact_score, s.resolved_at
FROM epicenter_internal.incident i JOIN epicenter_internal.incident s ON s.id = coalesce(i.merged_into, i.id);
