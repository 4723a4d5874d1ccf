CREATE TABLE setting (
    name  $KEY PRIMARY KEY,
    value TEXT NOT NULL
);

-- The row outlives its members, since addresses stay bound to it. One with no name is an account's own.
CREATE TABLE workspace (
    id         $SERIAL,
    name       TEXT,
    standing   TEXT NOT NULL,
    created_at BIGINT NOT NULL
);

-- `totp_step` is that of the last code that was taken. A null quota is the instance's.
CREATE TABLE account (
    id            $SERIAL,
    email         $KEY NOT NULL UNIQUE,
    email_state   TEXT NOT NULL,
    password_hash TEXT,
    totp_secret   TEXT,
    totp_step     BIGINT NOT NULL,
    is_admin      BOOLEAN NOT NULL,
    status        TEXT NOT NULL,
    workspace_id  BIGINT NOT NULL REFERENCES workspace (id),
    total_quota   BIGINT,
    daily_quota   BIGINT,
    created_at    BIGINT NOT NULL
);
CREATE INDEX account_by_workspace ON account (workspace_id);
CREATE INDEX account_by_status ON account (status, id);

CREATE TABLE member (
    workspace_id BIGINT NOT NULL REFERENCES workspace (id),
    account_id   BIGINT NOT NULL REFERENCES account (id) ON DELETE CASCADE,
    role         TEXT NOT NULL,
    created_at   BIGINT NOT NULL,
    PRIMARY KEY (workspace_id, account_id)
);
CREATE INDEX member_by_account ON member (account_id);

CREATE TABLE recovery_code (
    account_id  BIGINT NOT NULL REFERENCES account (id) ON DELETE CASCADE,
    secret_hash $KEY NOT NULL,
    PRIMARY KEY (account_id, secret_hash)
);

-- Who an account is at an OpenID Connect provider.
CREATE TABLE identity (
    issuer     $KEY NOT NULL,
    subject    $KEY NOT NULL,
    account_id BIGINT NOT NULL REFERENCES account (id) ON DELETE CASCADE,
    PRIMARY KEY (issuer, subject),
    UNIQUE (account_id, issuer)
);

CREATE TABLE session (
    id_hash      $KEY PRIMARY KEY,
    account_id   BIGINT NOT NULL REFERENCES account (id) ON DELETE CASCADE,
    device       TEXT NOT NULL,
    data         TEXT NOT NULL,
    created_at   BIGINT NOT NULL,
    last_seen_at BIGINT NOT NULL,
    expires_at   BIGINT NOT NULL
);
CREATE INDEX session_by_account ON session (account_id);

CREATE TABLE api_key (
    id           $SERIAL,
    secret_hash  $KEY NOT NULL UNIQUE,
    hint         TEXT NOT NULL,
    name         TEXT NOT NULL,
    scope        TEXT NOT NULL,
    account_id   BIGINT NOT NULL REFERENCES account (id) ON DELETE CASCADE,
    workspace_id BIGINT NOT NULL REFERENCES workspace (id),
    created_at   BIGINT NOT NULL,
    last_used_at BIGINT,
    expires_at   BIGINT
);
CREATE INDEX api_key_by_account ON api_key (account_id);

-- One-time links, and sign-ins that are away at a provider.
CREATE TABLE token (
    id           $SERIAL,
    secret_hash  $KEY NOT NULL UNIQUE,
    purpose      TEXT NOT NULL,
    account_id   BIGINT REFERENCES account (id) ON DELETE CASCADE,
    email        TEXT,
    was_mailed   BOOLEAN NOT NULL,
    workspace_id BIGINT REFERENCES workspace (id),
    role         TEXT,
    detail       TEXT,
    created_at   BIGINT NOT NULL,
    expires_at   BIGINT NOT NULL
);

CREATE TABLE throttle (
    subject_hash $KEY PRIMARY KEY,
    attempts     BIGINT NOT NULL,
    ends_at      BIGINT NOT NULL
);
