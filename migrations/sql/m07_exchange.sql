-- An uploaded file. `preview`, `options` and `progress` are JSON.
CREATE TABLE import (
    id           $SERIAL,
    workspace_id BIGINT NOT NULL,
    account_id   BIGINT NOT NULL,
    name         TEXT NOT NULL,
    stage        TEXT NOT NULL,
    preview      TEXT NOT NULL,
    options      TEXT NOT NULL,
    progress     TEXT NOT NULL,
    created_at   BIGINT NOT NULL
);
CREATE INDEX import_by_workspace ON import (workspace_id, id);

-- The file and its report, in pieces, where any node can read them.
CREATE TABLE import_part (
    import_id BIGINT NOT NULL,
    is_report BOOLEAN NOT NULL,
    number    BIGINT NOT NULL,
    bytes     $BYTES NOT NULL,
    PRIMARY KEY (import_id, is_report, number)
);

-- The link that a row with no address became. `file` is a hash of the file.
CREATE TABLE imported_row (
    workspace_id BIGINT NOT NULL,
    file         BIGINT NOT NULL,
    line         BIGINT NOT NULL,
    link_id      BIGINT NOT NULL,
    PRIMARY KEY (workspace_id, file, line)
) $CLUSTERED;

-- The clicks of other shorteners' logs that are in the statistics, and so kept wherever those are.
CREATE TABLE imported_click (
    link_id BIGINT NOT NULL,
    at      BIGINT NOT NULL,
    number  BIGINT NOT NULL,
    PRIMARY KEY (link_id, at, number)
) $CLUSTERED;

-- It has been given every event and visit up to those ids. No node takes a turn at it before `next_at`.
CREATE TABLE webhook (
    id           $SERIAL,
    workspace_id BIGINT NOT NULL REFERENCES workspace (id),
    url          TEXT NOT NULL,
    secret       TEXT NOT NULL,
    topics       TEXT NOT NULL,
    after_event  BIGINT NOT NULL,
    after_visit  BIGINT NOT NULL,
    failures     BIGINT NOT NULL,
    next_at      BIGINT NOT NULL,
    created_at   BIGINT NOT NULL
);
CREATE INDEX webhook_by_workspace ON webhook (workspace_id);

-- One with no `next_at` has arrived, or has been given up.
CREATE TABLE delivery (
    id           $SERIAL,
    webhook_id   BIGINT NOT NULL REFERENCES webhook (id) ON DELETE CASCADE,
    message_id   TEXT NOT NULL,
    topic        TEXT NOT NULL,
    body         TEXT NOT NULL,
    attempts     BIGINT NOT NULL,
    is_delivered BOOLEAN NOT NULL,
    answer       TEXT,
    created_at   BIGINT NOT NULL,
    next_at      BIGINT
);
CREATE INDEX delivery_by_webhook ON delivery (webhook_id, id);
CREATE INDEX delivery_by_turn ON delivery (webhook_id, next_at) WHERE next_at IS NOT NULL;
