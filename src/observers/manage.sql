CREATE FUNCTION epicenter_internal.relation_asset(parts text[]) RETURNS text
LANGUAGE c IMMUTABLE AS 'MODULE_PATHNAME', 'epicenter_relation_asset';
CREATE FUNCTION epicenter_internal.find_observed(name text, OUT asset text, OUT schema_name text, OUT table_name text)
LANGUAGE c AS 'MODULE_PATHNAME', 'epicenter_find_observed';
CREATE FUNCTION epicenter_internal.check_rule(kind text, options jsonb) RETURNS text
LANGUAGE c AS 'MODULE_PATHNAME', 'epicenter_check_rule';
CREATE FUNCTION epicenter_internal.check_observer(observer_id int, rule_id int) RETURNS void
LANGUAGE c AS 'MODULE_PATHNAME', 'epicenter_check_observer';

-- Finds an observer and waits for its runs. Only its owner may change what it reads, or another admin
-- could learn about tables through it.
CREATE FUNCTION epicenter_internal.lock_observer(name text, to_change boolean DEFAULT true)
RETURNS epicenter_internal.observer LANGUAGE plpgsql AS $$
DECLARE
    observer epicenter_internal.observer;
BEGIN
    SELECT * INTO observer FROM epicenter_internal.observer o
    WHERE o.name IN (btrim($1), 'public.' || btrim($1)) ORDER BY length(o.name) LIMIT 1 FOR NO KEY UPDATE;
    IF NOT FOUND THEN
        RAISE undefined_object USING MESSAGE = format('observer "%s" does not exist', left($1, 200)),
            HINT = 'epicenter.observers lists them.';
    END IF;
    -- Any admin may take over from a role that has been dropped.
    IF to_change AND NOT pg_has_role(epicenter_internal.actor(), to_regrole(quote_ident(observer.owner)), 'MEMBER') THEN
        RAISE insufficient_privilege USING
            MESSAGE = format('observer "%s" belongs to role "%s"', observer.name, observer.owner),
            HINT = 'Only members of that role can change it.';
    END IF;
    PERFORM FROM epicenter_internal.observer_target WHERE observer_id = observer.id ORDER BY id FOR NO KEY UPDATE;
    RETURN observer;
END $$;

CREATE FUNCTION epicenter_internal.check_observer_limits(o epicenter_internal.observer) RETURNS void
LANGUAGE plpgsql AS $$
DECLARE
    problem text := CASE
        WHEN (length(o.name) BETWEEN 1 AND 200) IS NOT TRUE THEN 'name must be 1 to 200 characters long'
        WHEN (o.every BETWEEN '1 second' AND '1 year') IS NOT TRUE
            THEN format('every is %L: use 1 second to 1 year', o.every)
        WHEN (o.row_budget BETWEEN 100 AND 1e15) IS NOT TRUE
            THEN format('row_budget is %L: use 100 to 10^15', o.row_budget)
        WHEN (o.timeout BETWEEN '10 milliseconds' AND '1 day') IS NOT TRUE
            THEN format('timeout is %L: use 10 milliseconds to 1 day', o.timeout) END;
    own_zone text := current_setting('TimeZone');
BEGIN
    IF problem IS NOT NULL THEN
        RAISE invalid_parameter_value USING MESSAGE = problem;
    END IF;
    -- A run uses the zone in both these ways, and each refuses some spellings that the other takes.
    PERFORM now() AT TIME ZONE o.time_zone,
            set_config('TimeZone', o.time_zone, true), set_config('TimeZone', own_zone, true);
END $$;

-- Clears what some checks have firing, and forgets them. A NULL rule stands for every rule.
CREATE FUNCTION epicenter_internal.retire_checks(targets int[], rule_id int, reason text) RETURNS void
LANGUAGE sql AS $$
    WITH retired AS (
        DELETE FROM epicenter_internal.observer_check c
        WHERE c.target_id = ANY ($1) AND c.rule_id = coalesce($2, c.rule_id) RETURNING *)
    INSERT INTO epicenter.alerts (asset, monitor, column_name, kind, status, severity, message, occurred_at, source)
    SELECT asset, monitor, nullif(column_name, ''), kind, 'cleared', 'info', $3, clock_timestamp(), 'observers'
    FROM retired WHERE severity IS NOT NULL;
    DELETE FROM epicenter_internal.observer_series s
    WHERE s.target_id = ANY ($1) AND s.rule_id = coalesce($2, s.rule_id);
$$;

CREATE FUNCTION epicenter_internal.targets_of(observer_id int) RETURNS int[]
LANGUAGE sql STABLE
RETURN ARRAY(SELECT t.id FROM epicenter_internal.observer_target t WHERE t.observer_id = $1 ORDER BY t.id);

CREATE FUNCTION epicenter_internal.remove_targets(targets int[]) RETURNS void
LANGUAGE sql AS $$
    SELECT epicenter_internal.retire_checks($1, NULL, 'no longer observed');
    DELETE FROM epicenter_internal.measurement m USING epicenter_internal.observer_target t
    WHERE t.id = ANY ($1) AND m.asset_key = epicenter_internal.measurement_key(t.asset) AND m.target_id = t.id;
    DELETE FROM epicenter_internal.observer_distribution WHERE target_id = ANY ($1);
    DELETE FROM epicenter_internal.observer_turn WHERE target_id = ANY ($1);
    DELETE FROM epicenter_internal.observer_target WHERE id = ANY ($1);
$$;

CREATE FUNCTION epicenter_internal.set_targets(observer_id int, assets text[]) RETURNS void
LANGUAGE plpgsql AS $$
#variable_conflict use_column
DECLARE
    given text;
    observed record;
    kept text[] := '{}';
BEGIN
    IF (cardinality(assets) BETWEEN 1 AND 10000) IS NOT TRUE THEN
        RAISE invalid_parameter_value USING MESSAGE = 'assets must list 1 to 10,000 names';
    END IF;
    FOREACH given IN ARRAY assets LOOP
        -- The observer's own name for an asset holds even while its table is missing.
        SELECT asset, schema_name, table_name INTO observed FROM epicenter_internal.observer_target
        WHERE observer_id = $1 AND asset = given AND table_name IS NOT NULL;
        IF NOT FOUND THEN
            SELECT * INTO observed FROM epicenter_internal.find_observed(given);
        END IF;
        kept := kept || observed.asset;
        INSERT INTO epicenter_internal.observer_target AS t (observer_id, asset, schema_name, table_name)
        VALUES ($1, observed.asset, observed.schema_name, observed.table_name)
        ON CONFLICT (observer_id, asset) DO UPDATE
        SET schema_name = excluded.schema_name, table_name = excluded.table_name;
        IF observed.table_name IS NULL THEN
            RAISE NOTICE '"%" is no table in this database', observed.asset
                USING HINT = 'It is judged by the rows that you insert into epicenter.measurements.';
        END IF;
    END LOOP;
    PERFORM epicenter_internal.remove_targets(ARRAY(
        SELECT id FROM epicenter_internal.observer_target WHERE observer_id = $1 AND asset <> ALL (kept)));
    PERFORM epicenter_internal.check_observer($1, NULL);
END $$;

CREATE FUNCTION epicenter.create_observer(
    name text, assets text[], every interval DEFAULT '1 hour', row_budget bigint DEFAULT 1000000,
    timeout interval DEFAULT '2 minutes', time_zone text DEFAULT current_setting('TimeZone'))
RETURNS text LANGUAGE plpgsql SECURITY DEFINER SET search_path = pg_catalog, pg_temp AS $$
DECLARE
    o epicenter_internal.observer :=
        (NULL, btrim(name), epicenter_internal.actor(), every, true, row_budget, timeout,
         coalesce(time_zone, current_setting('TimeZone')));
BEGIN
    PERFORM epicenter_internal.check_observer_limits(o);
    INSERT INTO epicenter_internal.observer (name, owner, every, row_budget, timeout, time_zone)
    VALUES (o.name, o.owner, o.every, o.row_budget, o.timeout, o.time_zone)
    ON CONFLICT DO NOTHING RETURNING id INTO o.id;
    IF NOT FOUND THEN
        RAISE duplicate_object USING MESSAGE = format('observer "%s" already exists', o.name),
            HINT = 'Change it with epicenter.alter_observer().';
    END IF;
    PERFORM epicenter_internal.set_targets(o.id, assets);
    RETURN o.name;
END $$;
COMMENT ON FUNCTION epicenter.create_observer IS
    'Creates an observer of some tables, owned by the calling role. It does nothing until it has a rule.';

CREATE FUNCTION epicenter.alter_observer(
    name text, assets text[] DEFAULT NULL, every interval DEFAULT NULL, row_budget bigint DEFAULT NULL,
    timeout interval DEFAULT NULL, time_zone text DEFAULT NULL, enabled boolean DEFAULT NULL, owner text DEFAULT NULL)
RETURNS void LANGUAGE plpgsql SECURITY DEFINER SET search_path = pg_catalog, pg_temp AS $$
DECLARE
    was epicenter_internal.observer := epicenter_internal.lock_observer(name);
    o epicenter_internal.observer := (
        was.id, was.name, coalesce(owner, was.owner), coalesce(every, was.every), coalesce(enabled, was.enabled),
        coalesce(row_budget, was.row_budget), coalesce(timeout, was.timeout), coalesce(time_zone, was.time_zone));
BEGIN
    PERFORM epicenter_internal.check_observer_limits(o);
    IF NOT pg_has_role(epicenter_internal.actor(), o.owner, 'MEMBER') THEN
        RAISE insufficient_privilege USING
            MESSAGE = format('only a member of role "%s" can give it an observer', o.owner);
    END IF;
    UPDATE epicenter_internal.observer
    SET (owner, every, enabled, row_budget, timeout, time_zone) =
        (o.owner, o.every, o.enabled, o.row_budget, o.timeout, o.time_zone)
    WHERE id = o.id;
    IF assets IS NOT NULL THEN
        PERFORM epicenter_internal.set_targets(o.id, assets);
    ELSIF o.owner <> was.owner THEN
        PERFORM epicenter_internal.check_observer(o.id, NULL);
    END IF;
    IF o.time_zone <> was.time_zone THEN
        UPDATE epicenter_internal.observer_series SET state_at = NULL
        WHERE target_id = ANY (epicenter_internal.targets_of(o.id));
    END IF;
    PERFORM epicenter_internal.wake_workers();
END $$;
COMMENT ON FUNCTION epicenter.alter_observer IS 'Changes, pauses or resumes an observer. NULL leaves a part as it is.';

CREATE FUNCTION epicenter.drop_observer(name text) RETURNS void
LANGUAGE plpgsql SECURITY DEFINER SET search_path = pg_catalog, pg_temp AS $$
DECLARE
    o epicenter_internal.observer := epicenter_internal.lock_observer(name);
BEGIN
    PERFORM epicenter_internal.remove_targets(epicenter_internal.targets_of(o.id));
    DELETE FROM epicenter_internal.observer_rule WHERE observer_id = o.id;
    DELETE FROM epicenter_internal.observer WHERE id = o.id;
END $$;
COMMENT ON FUNCTION epicenter.drop_observer IS
    'Removes an observer with its rules and profiles, and clears its alerts.';
