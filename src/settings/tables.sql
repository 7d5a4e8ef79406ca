-- Defaults live in code. This holds only what a user has changed.
CREATE TABLE epicenter_internal.setting_override (
    name  text PRIMARY KEY,
    value text NOT NULL);

-- A topic's stamp changes whenever its rows do, and is never reused, so a cache can be checked
-- against it under any snapshot. Its row is also the lock of that topic's writers.
CREATE TABLE epicenter_internal.stamp (
    topic text PRIMARY KEY,
    value text NOT NULL DEFAULT gen_random_uuid())
WITH (fillfactor = 20);
INSERT INTO epicenter_internal.stamp (topic) VALUES ('lineage'), ('settings'), ('incidents');
SELECT pg_extension_config_dump('epicenter_internal.stamp', 'WHERE false');

CREATE FUNCTION epicenter_internal.lock_topic(topic text) RETURNS void
LANGUAGE sql
BEGIN ATOMIC
    SELECT FROM epicenter_internal.stamp s WHERE s.topic = lock_topic.topic FOR NO KEY UPDATE;
END;

CREATE FUNCTION epicenter_internal.renew_stamp() RETURNS trigger
LANGUAGE plpgsql SECURITY DEFINER SET search_path = pg_catalog, pg_temp AS $$
BEGIN
    IF TG_OP <> 'TRUNCATE' THEN
        IF NOT EXISTS (SELECT FROM changed) THEN RETURN NULL; END IF;
    END IF;
    UPDATE epicenter_internal.stamp SET value = DEFAULT WHERE topic = TG_ARGV[0];
    PERFORM epicenter_internal.wake_workers();
    RETURN NULL;
END $$;

-- Makes every statement that changes rows of a table renew a topic's stamp.
CREATE FUNCTION epicenter_internal.stamp_changes(relation regclass, topic text) RETURNS void
LANGUAGE plpgsql AS $$
DECLARE
    event text;
BEGIN
    FOREACH event IN ARRAY ARRAY['insert', 'update', 'delete', 'truncate'] LOOP
        EXECUTE format(
            'CREATE TRIGGER stamp_%s AFTER %1$s ON %s %s EXECUTE FUNCTION epicenter_internal.renew_stamp(%L)',
            event, relation,
            CASE event WHEN 'insert' THEN 'REFERENCING NEW TABLE AS changed'
                       WHEN 'truncate' THEN '' ELSE 'REFERENCING OLD TABLE AS changed' END,
            topic);
    END LOOP;
END $$;

SELECT epicenter_internal.stamp_changes('epicenter_internal.setting_override', 'settings');

