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
CREATE TABLE word (
    id           $SERIAL,
    word         $KEY NOT NULL,
    kind         TEXT NOT NULL,
    anywhere     BOOLEAN NOT NULL,
    workspace_id BIGINT REFERENCES workspace (id),
    created_at   BIGINT NOT NULL,
    UNIQUE (word, kind)
);

CREATE TABLE blocked_domain (
    id         $SERIAL,
    domain     $KEY NOT NULL UNIQUE,
    created_at BIGINT NOT NULL
);
";
