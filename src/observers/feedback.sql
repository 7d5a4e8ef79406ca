-- What people have told later features, for detectors to learn from. This is the one place where observers
-- read their tables. Those are created after this function, so it finds them at run time.
--
-- Each row is a spell of one rule's measurements, for a column or (empty) all of them:
--   ignored:  it lies in a blackout, so it is judged but not learned;
--   accepted: it raised an incident that was resolved as expected or false_positive.
CREATE FUNCTION epicenter_internal.observer_lessons(names text[], kind text, monitor text)
RETURNS TABLE (accepted boolean, column_name text, first_at timestamptz, last_at timestamptz)
LANGUAGE plpgsql STABLE AS $$
BEGIN
    RETURN QUERY
    SELECT false, '', b.starts_at, b.ends_at - interval '1 microsecond'
    FROM epicenter_internal.blackout b
    WHERE (b.asset IS NULL OR b.asset = ANY (names)) AND (b.kinds IS NULL OR observer_lessons.kind = ANY (b.kinds))
    UNION ALL
    SELECT true, coalesce(f.column_name, ''), min(r.measured_at), max(r.measured_at)
    FROM epicenter_internal.failure f
    JOIN epicenter_internal.incident i ON i.id = f.incident_id
    JOIN epicenter_internal.observer_alert r ON r.alert_id IN (f.id, f.last_alert_id)
    WHERE f.asset = ANY (names) AND f.monitor = observer_lessons.monitor
      AND i.resolution IN ('expected', 'false_positive')
    GROUP BY f.id
    ORDER BY 3, 4, 1, 2;
END $$;
