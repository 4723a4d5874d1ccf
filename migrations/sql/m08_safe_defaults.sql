-- A form that was sent. `answer` is sealed with a key that only the form has, and is null until it is known.
CREATE TABLE form_receipt (
    key_hash   $KEY PRIMARY KEY,
    answer     $BYTES,
    created_at BIGINT NOT NULL
);
CREATE INDEX form_receipt_by_age ON form_receipt (created_at);

-- A browser that has signed in to an account.
CREATE TABLE device (
    account_id  BIGINT NOT NULL REFERENCES account (id) ON DELETE CASCADE,
    secret_hash $KEY NOT NULL,
    created_at  BIGINT NOT NULL,
    PRIMARY KEY (account_id, secret_hash)
);

CREATE INDEX device_by_secret ON device (secret_hash);

-- A deleted account, for as long as the audit log can hold what it did.
CREATE TABLE former_account (
    id         $ID,
    email      $KEY NOT NULL,
    deleted_at BIGINT NOT NULL
);
INSERT INTO former_account (id, email, deleted_at)
    SELECT account_id, min(substr(after, 25, length(after) - 26)), max(at) FROM event
    WHERE account_id IS NOT NULL AND workspace_id IS NULL AND after LIKE '"Deleted their account, %."'
    GROUP BY account_id;

-- No invitation up to `last_token` lets them back in.
CREATE TABLE former_member (
    workspace_id BIGINT NOT NULL REFERENCES workspace (id),
    account_id   BIGINT NOT NULL REFERENCES account (id) ON DELETE CASCADE,
    last_token   BIGINT NOT NULL,
    PRIMARY KEY (workspace_id, account_id)
);

-- Why an invitation will let nobody in.
ALTER TABLE token ADD COLUMN fault TEXT;
-- Whoever has left or been removed since one was made may hold it. It can be sent again.
UPDATE token SET fault = 'void' WHERE purpose = 'membership' AND EXISTS (
    SELECT 1 FROM event WHERE event.workspace_id = token.workspace_id AND event.at >= token.created_at
        AND event.kind = 'noted' AND (event.after LIKE '"Removed %' OR event.after LIKE '"Left %')
);

-- The workspace that a deleted account's links are being moved to.
ALTER TABLE workspace ADD COLUMN heir_id BIGINT;

-- Who answers for it, unless it is older than this column, and why it is off, if it is.
ALTER TABLE webhook ADD COLUMN account_id BIGINT;
ALTER TABLE webhook ADD COLUMN paused_for TEXT;
ALTER TABLE stats_share ADD COLUMN account_id BIGINT;
ALTER TABLE stats_share ADD COLUMN paused_for TEXT;

ALTER TABLE domain_claim ADD COLUMN is_refused BOOLEAN NOT NULL DEFAULT false;

-- Those of `clicks` that went to the fallback, and so don't count against a limit.
ALTER TABLE link_total ADD COLUMN fallback_clicks BIGINT NOT NULL DEFAULT 0;

-- A press of a link's Continue button that was let through. A second press on that page is the same click.
CREATE TABLE press (
    link_id BIGINT NOT NULL,
    page    BIGINT NOT NULL,
    at      BIGINT NOT NULL,
    PRIMARY KEY (link_id, page)
) $CLUSTERED;

-- A change to many links, and how far it has come. `request` and `progress` are JSON.
CREATE TABLE bulk_change (
    id           $SERIAL,
    workspace_id BIGINT NOT NULL,
    account_id   BIGINT NOT NULL,
    request      TEXT NOT NULL,
    progress     TEXT NOT NULL,
    is_done      BOOLEAN NOT NULL,
    created_at   BIGINT NOT NULL
);

-- `destinations` has one a line, as they were then. A report is held while a ban or a takedown stops its link.
ALTER TABLE report ADD COLUMN destinations TEXT;
ALTER TABLE report ADD COLUMN is_held BOOLEAN NOT NULL DEFAULT false;

-- A list that has been read, and waits for an admin to see what it would stop. `impact` is JSON.
CREATE TABLE block_list_draft (
    edition    $ID,
    name       TEXT NOT NULL,
    url        TEXT,
    digest     TEXT NOT NULL,
    entries    BIGINT NOT NULL,
    skipped    BIGINT NOT NULL,
    impact     TEXT NOT NULL,
    created_at BIGINT NOT NULL
);

-- `node` has claimed it. `set_at` is when `run_at` was set, which shows if the clock has gone back since.
ALTER TABLE job ADD COLUMN node TEXT;
ALTER TABLE job ADD COLUMN fault TEXT;
ALTER TABLE job ADD COLUMN set_at BIGINT NOT NULL DEFAULT 0;
UPDATE job SET attempts = 0;
CREATE INDEX job_by_setting ON job (set_at);
CREATE INDEX job_failing ON job (id) WHERE fault IS NOT NULL;

-- Links can now be found without their accents.
INSERT INTO job (task, lane, priority, attempts, run_at)
    SELECT '{"task":"index_links"}', '', 2, 0, 0 WHERE EXISTS (SELECT 1 FROM link_total);
