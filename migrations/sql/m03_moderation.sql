CREATE TABLE word (
    id           $SERIAL,
    word         $KEY NOT NULL,
    kind         TEXT NOT NULL,
    anywhere     BOOLEAN NOT NULL,
    workspace_id BIGINT REFERENCES workspace (id),
    created_at   BIGINT NOT NULL,
    UNIQUE (word, kind)
);

-- An admin's block of a host or a URL prefix, an exception to blocks, or an entry of the allowlist.
CREATE TABLE destination_rule (
    id         $SERIAL,
    place      $KEY NOT NULL,
    kind       TEXT NOT NULL,
    created_at BIGINT NOT NULL,
    UNIQUE (place, kind)
);

-- One with no URL came from a file. It has the parts of its `edition`, so a new edition replaces it at once.
CREATE TABLE block_list (
    id        $SERIAL,
    name      TEXT NOT NULL,
    url       TEXT,
    edition   BIGINT NOT NULL UNIQUE,
    digest    TEXT NOT NULL,
    entries   BIGINT NOT NULL,
    skipped   BIGINT NOT NULL,
    loaded_at BIGINT NOT NULL,
    tried_at  BIGINT NOT NULL,
    fault     TEXT
);

-- `places` has one a line.
CREATE TABLE block_list_part (
    edition    BIGINT NOT NULL,
    number     BIGINT NOT NULL,
    created_at BIGINT NOT NULL,
    places     TEXT NOT NULL,
    PRIMARY KEY (edition, number)
);

CREATE TABLE report (
    id         $SERIAL,
    link_id    BIGINT NOT NULL,
    reason     TEXT NOT NULL,
    details    TEXT NOT NULL,
    created_at BIGINT NOT NULL
);
CREATE INDEX report_by_link ON report (link_id, id);

-- One action on every match of a filter, with what it takes to undo it.
CREATE TABLE takedown (
    id         $SERIAL,
    account_id BIGINT NOT NULL,
    about      TEXT NOT NULL,
    links      BIGINT NOT NULL,
    users      BIGINT NOT NULL,
    created_at BIGINT NOT NULL,
    undone_at  BIGINT,
    is_settled BOOLEAN NOT NULL
);

CREATE TABLE takedown_link (
    takedown_id BIGINT NOT NULL,
    link_id     BIGINT NOT NULL,
    PRIMARY KEY (takedown_id, link_id)
) $CLUSTERED;
CREATE INDEX takedown_link_by_link ON takedown_link (link_id);

CREATE TABLE takedown_account (
    takedown_id   BIGINT NOT NULL,
    account_id    BIGINT NOT NULL REFERENCES account (id) ON DELETE CASCADE,
    status_before TEXT NOT NULL,
    PRIMARY KEY (takedown_id, account_id)
);
CREATE INDEX takedown_account_by_account ON takedown_account (account_id);
