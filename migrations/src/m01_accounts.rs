use sea_orm_migration::prelude::*;

#[derive(DeriveMigrationName)]
pub struct Migration;

#[async_trait::async_trait]
impl MigrationTrait for Migration {
    async fn up(&self, manager: &SchemaManager) -> Result<(), DbErr> {
        crate::dialect::apply(manager, TABLES).await
    }
}

const TABLES: &str = "
CREATE TABLE setting (
    name  $KEY PRIMARY KEY,
    value TEXT NOT NULL
);

-- The row outlives its user, since addresses stay bound to it.
CREATE TABLE workspace (
    id         $SERIAL,
    standing   TEXT NOT NULL,
    created_at BIGINT NOT NULL
);

CREATE TABLE account (
    id            $SERIAL,
    email         $KEY NOT NULL UNIQUE,
    password_hash TEXT NOT NULL,
    is_admin      BOOLEAN NOT NULL,
    status        TEXT NOT NULL,
    workspace_id  BIGINT NOT NULL REFERENCES workspace (id),
    created_at    BIGINT NOT NULL
);
CREATE INDEX account_by_workspace ON account (workspace_id);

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
    last_used_at BIGINT
);
CREATE INDEX api_key_by_account ON api_key (account_id);

-- One-time links: set-up, invitations and password resets.
CREATE TABLE token (
    id          $SERIAL,
    secret_hash $KEY NOT NULL UNIQUE,
    purpose     TEXT NOT NULL,
    account_id  BIGINT REFERENCES account (id) ON DELETE CASCADE,
    created_at  BIGINT NOT NULL,
    expires_at  BIGINT NOT NULL
);

CREATE TABLE throttle (
    subject_hash $KEY PRIMARY KEY,
    attempts     BIGINT NOT NULL,
    ends_at      BIGINT NOT NULL
);
";
