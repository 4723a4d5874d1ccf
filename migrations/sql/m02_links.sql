-- `url` and `address` must stay shardable: each has a shard key, and no foreign key names either.

-- The main domain has no host name, so changing the base URL keeps every link. Another that has no
-- workspace was removed, and stays so that its addresses never lead to the main domain's links.
CREATE TABLE domain (
    id            $SERIAL,
    host          $KEY UNIQUE,
    workspace_id  BIGINT REFERENCES workspace (id),
    root_url      TEXT,
    not_found_url TEXT
);
INSERT INTO domain (host) VALUES (NULL);

-- A domain that waits for its proof. Any number of workspaces can claim one, so that none can squat on it.
CREATE TABLE domain_claim (
    id           $SERIAL,
    workspace_id BIGINT NOT NULL REFERENCES workspace (id),
    host         $KEY NOT NULL,
    proof        TEXT NOT NULL,
    created_at   BIGINT NOT NULL,
    UNIQUE (workspace_id, host)
);

CREATE TABLE url (
    id               $ID,
    shard            SMALLINT NOT NULL,
    workspace_id     BIGINT NOT NULL,
    account_id       BIGINT NOT NULL,
    domain_id        BIGINT NOT NULL,
    code             $KEY NOT NULL,
    destination      TEXT NOT NULL,
    destination_hash BIGINT NOT NULL,
    host             $KEY,
    title            TEXT,
    title_source     TEXT NOT NULL,
    controls         $JSON,
    is_pinned        BOOLEAN NOT NULL DEFAULT false,
    search_text      $KEY NOT NULL,
    disabled_by      TEXT,
    created_at       BIGINT NOT NULL,
    updated_at       BIGINT NOT NULL,
    deleted_at       BIGINT,
    idle_at          BIGINT,
    broken_at        BIGINT,
    -- An imported link was created before it was added.
    added_at         BIGINT NOT NULL DEFAULT 0
);
CREATE INDEX url_by_workspace ON url (workspace_id, created_at, id);
CREATE INDEX url_by_maker ON url (account_id, added_at);
CREATE INDEX url_broken ON url (workspace_id, created_at, id) WHERE broken_at IS NOT NULL;
CREATE INDEX url_by_destination ON url (destination_hash, workspace_id, id);
CREATE INDEX url_in_trash ON url (workspace_id, created_at, id) WHERE deleted_at IS NOT NULL;
CREATE INDEX url_disabled ON url (workspace_id, created_at, id) WHERE disabled_by IS NOT NULL;
CREATE INDEX url_special ON url (workspace_id, created_at, id) WHERE controls IS NOT NULL OR idle_at IS NOT NULL;

-- A freed alias keeps its row, with no link, so that its fold stays with the workspace. An imported alias
-- whose fold was taken has `EXACT ` and its spelling there, which nothing folds to.
CREATE TABLE custom_url (
    domain_id    BIGINT NOT NULL,
    fold         $KEY NOT NULL,
    alias        $KEY NOT NULL,
    workspace_id BIGINT NOT NULL,
    link_id      BIGINT,
    position     BIGINT NOT NULL,
    PRIMARY KEY (domain_id, fold)
) $CLUSTERED;
CREATE INDEX custom_url_by_link ON custom_url (link_id);

-- Every code and alias as spelled. One that is retired, or whose link is gone, answers 410. A row is
-- deleted only to free an idle code.
CREATE TABLE address (
    domain_id    BIGINT NOT NULL,
    spelling     $KEY NOT NULL,
    shard        SMALLINT NOT NULL,
    fold         $KEY,
    workspace_id BIGINT NOT NULL,
    link_id      BIGINT NOT NULL,
    retired      BOOLEAN NOT NULL,
    PRIMARY KEY (domain_id, spelling)
) $CLUSTERED;
CREATE INDEX address_by_link ON address (link_id);
CREATE INDEX address_by_fold ON address (fold) WHERE fold IS NOT NULL;

CREATE TABLE link_tag (
    link_id      BIGINT NOT NULL,
    fold         $KEY NOT NULL,
    name         TEXT NOT NULL,
    position     BIGINT NOT NULL,
    workspace_id BIGINT NOT NULL,
    PRIMARY KEY (link_id, fold)
) $CLUSTERED;
CREATE INDEX link_tag_by_workspace ON link_tag (workspace_id, fold, link_id);

-- `clicks` includes `imported_clicks`, and leaves out `bot_clicks`. No click before `erased_at` counts.
-- `admitted` counts against `click_limit` as visitors are let through, and so runs ahead of `clicks`.
CREATE TABLE link_total (
    link_id         $ID,
    workspace_id    BIGINT NOT NULL,
    clicks          BIGINT NOT NULL,
    bot_clicks      BIGINT NOT NULL,
    imported_clicks BIGINT NOT NULL,
    last_click_at   BIGINT,
    erased_at       BIGINT,
    click_limit     BIGINT,
    admitted        BIGINT NOT NULL DEFAULT 0
);
CREATE INDEX link_total_by_clicks ON link_total (workspace_id, clicks, link_id);
CREATE INDEX link_total_erased ON link_total (erased_at) WHERE erased_at IS NOT NULL;

CREATE TABLE qr_style (
    link_id      $ID,
    workspace_id BIGINT NOT NULL,
    color        TEXT NOT NULL,
    background   TEXT NOT NULL,
    logo         $BYTES
);
CREATE INDEX qr_style_by_workspace ON qr_style (workspace_id, link_id);

-- The first number that the `sequence` strategy hasn't given out, in each residue class.
CREATE TABLE code_counter (
    modulus BIGINT NOT NULL,
    residue BIGINT NOT NULL,
    next    BIGINT NOT NULL,
    PRIMARY KEY (modulus, residue)
);

CREATE TABLE code_collision (
    length $ID,
    seen   BIGINT NOT NULL
);

CREATE TABLE event (
    id           $SERIAL,
    at           BIGINT NOT NULL,
    kind         TEXT NOT NULL,
    account_id   BIGINT,
    workspace_id BIGINT,
    link_id      BIGINT,
    before       TEXT,
    after        TEXT
);
CREATE INDEX event_by_link ON event (link_id, id);
CREATE INDEX event_by_workspace ON event (workspace_id, id);
