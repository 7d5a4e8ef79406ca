-- Nothing is preloaded here, so the database has no clock until tick() is called.
SELECT item, ok, detail FROM epicenter.health WHERE item IN ('clock', 'last sweep');

INSERT INTO epicenter.alerts (asset, expires_at) VALUES ('orders', now() + interval '1 millisecond');
SELECT split_part(detail, ',', 1) AS detail FROM epicenter.health WHERE item = 'alerts waiting';

-- It commits each step, so it cannot be part of a transaction.
BEGIN;
CALL epicenter.tick();
ROLLBACK;

-- It is for admins.
SET ROLE epicenter_responder;
CALL epicenter.tick();
SET ROLE epicenter_admin;

-- One tick settles the alert, sees that it has expired, and resolves its incident.
SELECT pg_sleep(0.002);
CALL epicenter.tick();
SELECT root_asset, status FROM epicenter.incidents;

SET ROLE epicenter_reader;
SELECT item, ok FROM epicenter.health WHERE item IN ('clock', 'last sweep', 'alerts waiting');
RESET ROLE;

-- History is kept until retention says otherwise. A bare number would mean seconds.
SELECT epicenter.configure('retention', 90);
SELECT epicenter.configure('retention', '90 days');
CALL epicenter.tick();
SELECT count(*) FROM epicenter.incidents;
