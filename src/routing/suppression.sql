CREATE FUNCTION epicenter.mute(asset text, until timestamptz, reason text, monitor text DEFAULT NULL)
RETURNS bigint
LANGUAGE c SECURITY DEFINER SET search_path = pg_catalog, pg_temp AS 'MODULE_PATHNAME', 'epicenter_mute';
COMMENT ON FUNCTION epicenter.mute IS
    'Holds back messages about an asset, or one of its monitors, until a time. Returns the mute''s id.';
GRANT EXECUTE ON FUNCTION epicenter.mute TO epicenter_responder;

CREATE FUNCTION epicenter.unmute(asset text, monitor text DEFAULT NULL) RETURNS bigint
LANGUAGE c SECURITY DEFINER SET search_path = pg_catalog, pg_temp AS 'MODULE_PATHNAME', 'epicenter_unmute';
COMMENT ON FUNCTION epicenter.unmute IS 'Ends an asset''s mutes, or those of one monitor, now. Returns how many.';
GRANT EXECUTE ON FUNCTION epicenter.unmute TO epicenter_responder;

CREATE FUNCTION epicenter.add_blackout(
    starts_at timestamptz, ends_at timestamptz, reason text, asset text DEFAULT NULL, kinds text[] DEFAULT NULL)
RETURNS bigint
LANGUAGE c SECURITY DEFINER SET search_path = pg_catalog, pg_temp AS 'MODULE_PATHNAME', 'epicenter_add_blackout';
COMMENT ON FUNCTION epicenter.add_blackout IS
    'Holds back messages during planned work, for everything or for one asset or some kinds. Returns its id.';

CREATE FUNCTION epicenter.alter_blackout(
    id bigint, starts_at timestamptz DEFAULT NULL, ends_at timestamptz DEFAULT NULL, reason text DEFAULT NULL)
RETURNS void
LANGUAGE c SECURITY DEFINER SET search_path = pg_catalog, pg_temp AS 'MODULE_PATHNAME', 'epicenter_alter_blackout';
COMMENT ON FUNCTION epicenter.alter_blackout IS 'Moves a blackout or changes its reason. NULL leaves a part as it is.';

CREATE FUNCTION epicenter.remove_blackout(id bigint) RETURNS void
LANGUAGE c SECURITY DEFINER SET search_path = pg_catalog, pg_temp AS 'MODULE_PATHNAME', 'epicenter_remove_blackout';
COMMENT ON FUNCTION epicenter.remove_blackout IS 'Removes a blackout.';

CREATE FUNCTION epicenter.set_operating_hours(owner text, days text, from_time time, to_time time, time_zone text)
RETURNS void
LANGUAGE c SECURITY DEFINER SET search_path = pg_catalog, pg_temp
AS 'MODULE_PATHNAME', 'epicenter_set_operating_hours';
COMMENT ON FUNCTION epicenter.set_operating_hours(text, text, time, time, text) IS
    'Holds back an owner''s pages and notices outside these hours. Days are written as in ''mon-fri''.';

CREATE FUNCTION epicenter.set_operating_hours(owner text, days text[], from_time time, to_time time, time_zone text)
RETURNS void
LANGUAGE sql RETURN epicenter.set_operating_hours(owner, array_to_string(days, ',', ''), from_time, to_time, time_zone);
COMMENT ON FUNCTION epicenter.set_operating_hours(text, text[], time, time, text) IS
    'Sets operating hours on the days named.';

CREATE FUNCTION epicenter.set_operating_hours(owner text, days int[], from_time time, to_time time, time_zone text)
RETURNS void
LANGUAGE sql RETURN epicenter.set_operating_hours(owner, days::text[], from_time, to_time, time_zone);
COMMENT ON FUNCTION epicenter.set_operating_hours(text, int[], time, time, text) IS
    'Sets operating hours on the days numbered, from 1 for Monday.';

CREATE FUNCTION epicenter.remove_operating_hours(owner text) RETURNS void
LANGUAGE c SECURITY DEFINER SET search_path = pg_catalog, pg_temp
AS 'MODULE_PATHNAME', 'epicenter_remove_operating_hours';
COMMENT ON FUNCTION epicenter.remove_operating_hours IS 'Lets an owner be told at any hour again.';

-- The first moment from `at` on that lies in the owner's hours. A spell belongs to the day that it starts
-- on, and its ends are local times, so it is an hour longer or shorter when the clocks change.
CREATE FUNCTION epicenter_internal.next_operating_time(owner text, at timestamptz) RETURNS timestamptz
LANGUAGE sql STABLE
BEGIN ATOMIC
    SELECT coalesce(min(greatest(spell.starts, next_operating_time.at)), next_operating_time.at)
    FROM epicenter_internal.operating_hours h,
         generate_series(-1, 14) AS ahead,
         LATERAL (SELECT (next_operating_time.at AT TIME ZONE h.time_zone)::date + ahead) AS local (day),
         LATERAL (SELECT (local.day + h.from_time) AT TIME ZONE h.time_zone,
                         (local.day + (h.to_time <= h.from_time)::int + h.to_time) AT TIME ZONE h.time_zone
                 ) AS spell (starts, ends)
    WHERE h.owner = next_operating_time.owner AND extract(isodow FROM local.day) = ANY (h.days)
      AND spell.ends > greatest(spell.starts, next_operating_time.at);
END;

CREATE FUNCTION epicenter_internal.rename_mutes(old_name text, new_name text) RETURNS void
LANGUAGE sql
BEGIN ATOMIC
    UPDATE epicenter_internal.mute SET asset = new_name WHERE asset = old_name;
    UPDATE epicenter_internal.blackout SET asset = new_name WHERE asset = old_name;
END;
