-- One schema for SQLite and PostgreSQL. Each fills in the types in braces its own way.
-- The columns are explained in rows.py. A change here needs its step in the format's migration.

CREATE TABLE unstuck_format (version INTEGER NOT NULL);

CREATE TABLE unstuck_deployments (
    process {text}, version INTEGER, deployed_at {time} NOT NULL, model {bytes} NOT NULL,
    PRIMARY KEY (process, version)
);

CREATE TABLE unstuck_diagrams (
    process {text}, version INTEGER, document {bytes} NOT NULL, PRIMARY KEY (process, version)
);

CREATE TABLE unstuck_latest (process {text} PRIMARY KEY, version INTEGER NOT NULL) {small};

CREATE TABLE unstuck_starts (
    process {text}, event {text}, topic {text}, due {time}, period {time}, repeats BIGINT,
    audience {text}, since {time} NOT NULL,
    PRIMARY KEY (process, event)
) {small};

CREATE TABLE unstuck_instances (
    id {text} PRIMARY KEY, process {text} NOT NULL, version INTEGER NOT NULL,
    business_key {text}, status {text} NOT NULL, started_at {time} NOT NULL, ended_at {time},
    incidents INTEGER NOT NULL, dead_letters INTEGER NOT NULL, due {time}, damage {text},
    stalled INTEGER NOT NULL, start_key {text}, revision BIGINT NOT NULL
) {small};
CREATE UNIQUE INDEX unstuck_instances_by_key ON unstuck_instances (business_key, process)
    WHERE business_key IS NOT NULL;
CREATE INDEX unstuck_instances_by_status ON unstuck_instances (status, id);
CREATE INDEX unstuck_instances_by_due ON unstuck_instances (due) WHERE due IS NOT NULL;
CREATE INDEX unstuck_instances_damaged ON unstuck_instances (id) WHERE damage IS NOT NULL;
CREATE INDEX unstuck_instances_stalled ON unstuck_instances (stalled, id) WHERE stalled = 1;
CREATE INDEX unstuck_instances_by_start_key ON unstuck_instances (start_key, process)
    WHERE start_key IS NOT NULL;

CREATE TABLE unstuck_journal (
    instance {text}, revision BIGINT, whole INTEGER NOT NULL, checksum BIGINT NOT NULL,
    history {bytes}, records {bytes} NOT NULL,
    PRIMARY KEY (instance, revision)
);

CREATE TABLE unstuck_history (
    instance {text}, revision BIGINT, events {bytes} NOT NULL, PRIMARY KEY (instance, revision)
) {small};

CREATE TABLE unstuck_waits (
    instance {text}, number BIGINT, process {text} NOT NULL, node {text} NOT NULL,
    since {time} NOT NULL,
    PRIMARY KEY (instance, number)
) {small};
CREATE INDEX unstuck_waits_by_node ON unstuck_waits (process, node, since);

CREATE TABLE unstuck_work (
    instance {text}, number BIGINT, state {text} NOT NULL, handler {text} NOT NULL,
    since {time} NOT NULL, process {text} NOT NULL, node {text} NOT NULL, business_key {text},
    failures INTEGER NOT NULL, name {text}, worker {text}, on_lapse {text}, details {text},
    PRIMARY KEY (instance, number)
) {small};
CREATE INDEX unstuck_work_queue ON unstuck_work (state, handler, since, instance, number);
CREATE INDEX unstuck_work_for_users ON unstuck_work (state, since, instance, number)
    WHERE state = 'user';
CREATE INDEX unstuck_work_for_users_by_process
    ON unstuck_work (process, state, since, instance, number) WHERE state = 'user';
CREATE INDEX unstuck_work_for_users_by_instance
    ON unstuck_work (instance, state, since, number) WHERE state = 'user';

CREATE TABLE unstuck_incidents (
    instance {text}, number BIGINT, business_key {text}, process {text} NOT NULL,
    node {text} NOT NULL, state {text} NOT NULL, cause_class {text} NOT NULL,
    cause {text} NOT NULL, error_type {text}, attempts INTEGER NOT NULL,
    first_failed_at {time} NOT NULL, last_failed_at {time} NOT NULL, retry_at {time},
    closed_at {time}, ordinal INTEGER, outcome_unknown INTEGER NOT NULL,
    origin_process {text}, origin_node {text}, origin_cause_class {text},
    PRIMARY KEY (instance, number)
) {small};
CREATE INDEX unstuck_incidents_by_state
    ON unstuck_incidents (state, first_failed_at, instance, number);
CREATE INDEX unstuck_incidents_by_process
    ON unstuck_incidents (process, state, first_failed_at, instance, number);
CREATE INDEX unstuck_incidents_by_cause
    ON unstuck_incidents (cause_class, state, first_failed_at, instance, number);
CREATE INDEX unstuck_incidents_by_node
    ON unstuck_incidents (node, state, first_failed_at, instance, number);
CREATE INDEX unstuck_incidents_by_error
    ON unstuck_incidents (error_type, state, first_failed_at, instance, number);
CREATE INDEX unstuck_incidents_by_origin
    ON unstuck_incidents (origin_node, state, first_failed_at, instance, number)
    WHERE origin_node IS NOT NULL;
CREATE INDEX unstuck_incidents_by_group ON unstuck_incidents
    (state, process, node, cause_class, error_type, origin_process, origin_node, first_failed_at);
CREATE INDEX unstuck_incidents_by_instance
    ON unstuck_incidents (instance, state, first_failed_at, number);

CREATE TABLE unstuck_subscriptions (
    instance {text}, number BIGINT, topic {text} NOT NULL, correlation {text} NOT NULL,
    since {time} NOT NULL, audience {text} NOT NULL, started_at {time} NOT NULL,
    PRIMARY KEY (instance, number)
) {small};
CREATE INDEX unstuck_subscriptions_by_topic
    ON unstuck_subscriptions (topic, since, instance, number);
CREATE INDEX unstuck_subscriptions_by_key
    ON unstuck_subscriptions (topic, correlation, since, instance, number);

CREATE TABLE unstuck_mail (
    id {text} PRIMARY KEY, topic {text} NOT NULL, correlation {text} NOT NULL,
    since {time} NOT NULL, due {time} NOT NULL, expires_at {time} NOT NULL, sender {text},
    started_by {time} NOT NULL, reached {text} NOT NULL, content {bytes} NOT NULL
);
CREATE INDEX unstuck_mail_by_due ON unstuck_mail (due, id);
CREATE INDEX unstuck_mail_by_topic ON unstuck_mail (topic, since, id);
CREATE INDEX unstuck_mail_by_key ON unstuck_mail (topic, correlation, since, id);

CREATE TABLE unstuck_receipts (
    id {text} PRIMARY KEY, expires_at {time} NOT NULL, instances {text} NOT NULL
) {small};
CREATE INDEX unstuck_receipts_by_expiry ON unstuck_receipts (expires_at);

CREATE TABLE unstuck_notices (
    id {text} PRIMARY KEY, kind {text} NOT NULL, instance {text}, noted_at {time} NOT NULL,
    text {text} NOT NULL
) {small};
CREATE INDEX unstuck_notices_by_instance ON unstuck_notices (instance, id)
    WHERE instance IS NOT NULL;

CREATE TABLE unstuck_throttles (
    handler {text} PRIMARY KEY, paused_at {time}, next_slot {time} NOT NULL,
    failures BIGINT NOT NULL, opened_at {time}, stage_ends_at {time} NOT NULL,
    allowance BIGINT NOT NULL, admitted BIGINT NOT NULL, members {text}
) {small};
CREATE INDEX unstuck_throttles_paused ON unstuck_throttles (handler) WHERE paused_at IS NOT NULL;

CREATE TABLE unstuck_workers (
    id {text} PRIMARY KEY, seen_at {time} NOT NULL, expires_at {time} NOT NULL,
    handlers {text} NOT NULL
) {small};

CREATE TABLE unstuck_audit (
    id {text} PRIMARY KEY, acted_at {time} NOT NULL, action {text} NOT NULL,
    subject {text} NOT NULL, who {text}, why {text}, variables {text} NOT NULL
) {small};
CREATE INDEX unstuck_audit_by_subject ON unstuck_audit (subject, id)
