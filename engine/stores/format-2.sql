-- From format 1 to format 2. The rows that follow from checkpoints are made by runtime/upgrade.py.
-- Tables and indexes that are new are taken from schema.sql.

ALTER TABLE unstuck_gates RENAME TO unstuck_throttles;
ALTER TABLE unstuck_throttles ADD COLUMN members {text};

ALTER TABLE unstuck_starts ADD COLUMN audience {text} DEFAULT '-';
ALTER TABLE unstuck_starts ADD COLUMN since {time} NOT NULL DEFAULT 0;
UPDATE unstuck_starts SET since = coalesce(
    (SELECT max(deployed_at) FROM unstuck_deployments d WHERE d.process = unstuck_starts.process), 0
);

ALTER TABLE unstuck_instances ADD COLUMN stalled INTEGER NOT NULL DEFAULT 0;
ALTER TABLE unstuck_instances ADD COLUMN start_key {text};

ALTER TABLE unstuck_journal ADD COLUMN history {bytes};

ALTER TABLE unstuck_work ADD COLUMN details {text};

ALTER TABLE unstuck_incidents ADD COLUMN origin_process {text};
ALTER TABLE unstuck_incidents ADD COLUMN origin_node {text};
ALTER TABLE unstuck_incidents ADD COLUMN origin_cause_class {text};

ALTER TABLE unstuck_subscriptions ADD COLUMN audience {text} NOT NULL DEFAULT '-';
ALTER TABLE unstuck_subscriptions ADD COLUMN started_at {time} NOT NULL DEFAULT 0;

ALTER TABLE unstuck_mail ADD COLUMN started_by {time} NOT NULL DEFAULT 0;
ALTER TABLE unstuck_mail ADD COLUMN reached {text} NOT NULL DEFAULT '';
UPDATE unstuck_mail SET started_by = expires_at;
-- A thrown message lasted an hour, and now lasts 30 days.
UPDATE unstuck_mail SET expires_at = since + 2592000 WHERE sender IS NOT NULL;
UPDATE unstuck_mail SET started_by = expires_at WHERE correlation <> ''
