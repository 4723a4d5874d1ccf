-- No query joins `visit`, `summary`, `visitor` or `visitor_salt` to a table outside the four.

-- A text that isn't known is empty. Visits are written a link at a time, and indexing them by the minute
-- keeps those writes at the end of the index.
CREATE TABLE visit (
    id           $SERIAL,
    workspace_id BIGINT NOT NULL,
    link_id      BIGINT NOT NULL,
    minute       BIGINT NOT NULL,
    at           BIGINT NOT NULL,
    is_bot       BOOLEAN NOT NULL,
    is_first     BOOLEAN NOT NULL,
    is_scan      BOOLEAN NOT NULL,
    country      $KEY NOT NULL,
    city         $KEY NOT NULL,
    referrer     $KEY NOT NULL,
    device       $KEY NOT NULL,
    browser      $KEY NOT NULL,
    os           $KEY NOT NULL,
    language     $KEY NOT NULL,
    utm_source   $KEY NOT NULL,
    utm_campaign $KEY NOT NULL,
    alias        $KEY NOT NULL,
    destination  $KEY NOT NULL
);
CREATE INDEX visit_by_link ON visit (link_id, minute, id);
CREATE INDEX visit_by_workspace ON visit (workspace_id, minute, id);

-- All the figures of one UTC hour (span 0), day (1) or month (2). Link 0 is the whole workspace.
CREATE TABLE summary (
    link_id      BIGINT NOT NULL,
    workspace_id BIGINT NOT NULL,
    span         SMALLINT NOT NULL,
    start        BIGINT NOT NULL,
    clicks       BIGINT NOT NULL,
    visitors     BIGINT NOT NULL,
    scans        BIGINT NOT NULL,
    bots         BIGINT NOT NULL,
    timeline     $BYTES NOT NULL,
    breakdowns   $BYTES NOT NULL,
    PRIMARY KEY (link_id, workspace_id, span, start)
);
CREATE INDEX summary_by_time ON summary (workspace_id, span, start, link_id, clicks, visitors, scans);

-- Who has clicked a link on a UTC day, as a hash under that day's salt.
CREATE TABLE visitor (
    day     BIGINT NOT NULL,
    link_id BIGINT NOT NULL,
    hash    BIGINT NOT NULL,
    PRIMARY KEY (day, link_id, hash)
) $CLUSTERED;

CREATE TABLE visitor_salt (
    day  $ID,
    salt $BYTES NOT NULL
);

-- The public address of a link's statistics, or with link 0 of a tag's.
CREATE TABLE stats_share (
    workspace_id BIGINT NOT NULL,
    link_id      BIGINT NOT NULL,
    tag          $KEY NOT NULL,
    secret_hash  $KEY NOT NULL UNIQUE,
    created_at   BIGINT NOT NULL,
    PRIMARY KEY (workspace_id, link_id, tag)
);
