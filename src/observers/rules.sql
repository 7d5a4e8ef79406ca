CREATE FUNCTION epicenter.add_rule(observer text, kind text, options jsonb DEFAULT '{}') RETURNS text
LANGUAGE plpgsql SECURITY DEFINER SET search_path = pg_catalog, pg_temp AS $$
#variable_conflict use_column
DECLARE
    o epicenter_internal.observer := epicenter_internal.lock_observer($1);
    rule epicenter_internal.observer_rule;
    given jsonb := coalesce($3, '{}');
    own_kind text := epicenter_internal.check_rule($2, given);
BEGIN
    SELECT * INTO rule FROM epicenter_internal.observer_rule
    WHERE observer_id = o.id AND kind = own_kind AND options = given;
    IF FOUND THEN
        RETURN rule.name;
    END IF;
    INSERT INTO epicenter_internal.observer_rule (observer_id, name, kind, options)
    SELECT o.id, free.name, own_kind, given
    FROM generate_series(1, 50) n, LATERAL (SELECT own_kind || CASE WHEN n > 1 THEN '_' || n ELSE '' END AS name) free
    WHERE free.name NOT IN (SELECT r.name FROM epicenter_internal.observer_rule r WHERE r.observer_id = o.id)
    ORDER BY n LIMIT 1
    RETURNING * INTO rule;
    IF NOT FOUND THEN
        RAISE program_limit_exceeded USING MESSAGE = 'an observer can have at most 50 rules of one kind';
    END IF;
    PERFORM epicenter_internal.check_observer(o.id, rule.id);
    PERFORM epicenter_internal.wake_workers();
    RETURN rule.name;
END $$;
COMMENT ON FUNCTION epicenter.add_rule IS
    'Adds a freshness, volume, data_drift or schema_drift rule to an observer, and returns the rule''s name.';

CREATE FUNCTION epicenter_internal.lock_rule(observer text, rule text) RETURNS epicenter_internal.observer_rule
LANGUAGE plpgsql AS $$
DECLARE
    o epicenter_internal.observer := epicenter_internal.lock_observer(observer);
    locked epicenter_internal.observer_rule;
BEGIN
    SELECT * INTO locked FROM epicenter_internal.observer_rule WHERE observer_id = o.id AND name = lower(btrim(rule));
    IF NOT FOUND THEN
        RAISE undefined_object USING MESSAGE = format('observer "%s" has no rule "%s"', o.name, left(rule, 200)),
            HINT = format('Its rules are: %s.', (SELECT coalesce(string_agg(name, ', ' ORDER BY id), 'none')
                                                 FROM epicenter_internal.observer_rule WHERE observer_id = o.id));
    END IF;
    RETURN locked;
END $$;

CREATE FUNCTION epicenter.alter_rule(observer text, rule text, options jsonb) RETURNS void
LANGUAGE plpgsql SECURITY DEFINER SET search_path = pg_catalog, pg_temp AS $$
DECLARE
    r epicenter_internal.observer_rule := epicenter_internal.lock_rule(observer, rule);
    given jsonb := coalesce(options, '{}');
    targets int[] := epicenter_internal.targets_of(r.observer_id);
BEGIN
    PERFORM epicenter_internal.check_rule(r.kind, given);
    IF given = r.options THEN
        RETURN;
    END IF;
    UPDATE epicenter_internal.observer_rule SET options = given WHERE id = r.id;
    PERFORM epicenter_internal.check_observer(r.observer_id, r.id);
    -- The next run judges the history afresh, and clears what no longer fires.
    DELETE FROM epicenter_internal.observer_series
    WHERE target_id = ANY (targets) AND rule_id = r.id AND metric <> 'schema';
END $$;
COMMENT ON FUNCTION epicenter.alter_rule IS 'Replaces a rule''s options.';

CREATE FUNCTION epicenter.remove_rule(observer text, rule text) RETURNS void
LANGUAGE plpgsql SECURITY DEFINER SET search_path = pg_catalog, pg_temp AS $$
DECLARE
    r epicenter_internal.observer_rule := epicenter_internal.lock_rule(observer, rule);
    targets int[] := epicenter_internal.targets_of(r.observer_id);
BEGIN
    DELETE FROM epicenter_internal.observer_rule WHERE id = r.id;
    PERFORM epicenter_internal.retire_checks(targets, r.id, 'the rule was removed');
    IF NOT EXISTS (SELECT FROM epicenter_internal.observer_rule WHERE observer_id = r.observer_id) THEN
        PERFORM epicenter_internal.retire_checks(targets, NULL, 'the observer has no rules');
    END IF;
END $$;
COMMENT ON FUNCTION epicenter.remove_rule IS 'Removes a rule, and clears its alerts.';

-- The name of a relation's own observer, and of the relation as an asset.
CREATE FUNCTION epicenter_internal.watch_names(relation regclass, OUT observer text, OUT asset text)
LANGUAGE plpgsql AS $$
BEGIN
    SELECT epicenter_internal.relation_asset(ARRAY[nspname, relname]::text[]),
           epicenter_internal.relation_asset(ARRAY[current_database(), nspname, relname]::text[])
    INTO observer, asset
    FROM pg_class c JOIN pg_namespace n ON n.oid = relnamespace
    WHERE c.oid = relation AND relkind IN ('r', 'p', 'm', 'v', 'f') AND relpersistence <> 't';
    IF NOT FOUND THEN
        RAISE wrong_object_type USING MESSAGE = format('cannot watch %s', coalesce(relation::text, 'NULL')),
            HINT = 'Give a table, view, materialized view or foreign table that is not temporary.';
    END IF;
END $$;

CREATE FUNCTION epicenter.watch(relation regclass, time_column text DEFAULT NULL) RETURNS text
LANGUAGE plpgsql SECURITY DEFINER SET search_path = pg_catalog, pg_temp AS $$
DECLARE
    names record := epicenter_internal.watch_names(relation);
    freshness jsonb := jsonb_strip_nulls(jsonb_build_object('time_column', time_column));
BEGIN
    IF NOT EXISTS (
        SELECT FROM epicenter_internal.observer o
        JOIN epicenter_internal.observer_target t ON t.observer_id = o.id
        JOIN pg_class c ON c.relname = t.table_name
        WHERE o.name = names.observer AND c.oid = relation)
    THEN
        PERFORM epicenter.create_observer(names.observer, ARRAY[names.asset]);
        PERFORM epicenter.add_rule(names.observer, 'freshness', freshness);
        PERFORM epicenter.add_rule(names.observer, kind)
        FROM unnest(ARRAY['volume', 'data_drift', 'schema_drift']) kind;
    ELSIF time_column IS NOT NULL THEN
        PERFORM epicenter.alter_rule(names.observer, 'freshness',
                                     (epicenter_internal.lock_rule(names.observer, 'freshness')).options || freshness);
    END IF;
    RETURN names.observer;
END $$;
COMMENT ON FUNCTION epicenter.watch IS
    'Observes a table every hour with all four rules at their defaults, and returns the observer''s name.';

CREATE FUNCTION epicenter.unwatch(relation regclass) RETURNS void
LANGUAGE sql SECURITY DEFINER SET search_path = pg_catalog, pg_temp
RETURN epicenter.drop_observer((epicenter_internal.watch_names(relation)).observer);
COMMENT ON FUNCTION epicenter.unwatch IS 'Drops the observer that watch() made for a table.';

CREATE FUNCTION epicenter.score_series(
    times timestamptz[], vals float8[], time_zone text DEFAULT current_setting('TimeZone'))
RETURNS TABLE (measured_at timestamptz, value float8, expected float8, low float8, high float8, confidence float8)
LANGUAGE c STABLE STRICT SET search_path = pg_catalog, pg_temp AS 'MODULE_PATHNAME', 'epicenter_score_series';
COMMENT ON FUNCTION epicenter.score_series IS
    'Judges each point of a series from the points before it, with the detector that rules use.';
GRANT EXECUTE ON FUNCTION epicenter.score_series TO epicenter_reader;
