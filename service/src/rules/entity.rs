pub mod word {
    use sea_orm::entity::prelude::*;

    #[derive(Clone, Debug, DeriveEntityModel)]
    #[sea_orm(table_name = "word")]
    pub struct Model {
        #[sea_orm(primary_key)]
        pub id: crate::WordId,
        pub word: String,
        pub kind: Kind,
        pub anywhere: bool,
        /// The one workspace that may take a reserved word.
        pub workspace_id: Option<crate::WorkspaceId>,
        pub created_at: crate::Time,
    }

    #[derive(Clone, Copy, Debug, PartialEq, Eq, EnumIter, DeriveActiveEnum)]
    #[sea_orm(rs_type = "String", db_type = "Text", rename_all = "snake_case")]
    pub enum Kind {
        Reserved,
        Blocked,
    }

    no_relations!();
}

pub mod destination_rule {
    use sea_orm::entity::prelude::*;

    #[derive(Clone, Debug, DeriveEntityModel)]
    #[sea_orm(table_name = "destination_rule")]
    pub struct Model {
        #[sea_orm(primary_key)]
        pub id: crate::PlaceId,
        pub place: String,
        pub kind: Kind,
        pub created_at: crate::Time,
    }

    #[derive(
        Clone, Copy, Debug, PartialEq, Eq, EnumIter, DeriveActiveEnum, serde::Serialize, serde::Deserialize,
    )]
    #[sea_orm(rs_type = "String", db_type = "Text", rename_all = "snake_case")]
    #[serde(rename_all = "snake_case")]
    pub enum Kind {
        Block,
        /// It beats every list, and any wider block.
        Exception,
        /// While there are any, a new destination must be under one.
        Allowed,
    }

    no_relations!();
}

pub mod block_list {
    use sea_orm::entity::prelude::*;

    #[derive(Clone, Debug, DeriveEntityModel)]
    #[sea_orm(table_name = "block_list")]
    pub struct Model {
        #[sea_orm(primary_key)]
        pub id: crate::BlockListId,
        pub name: String,
        /// One that came from a file has none.
        pub url: Option<String>,
        pub edition: i64,
        pub digest: String,
        pub entries: i64,
        /// The lines that couldn't be read.
        pub skipped: i64,
        pub loaded_at: crate::Time,
        pub tried_at: crate::Time,
        /// Why the last download was not taken.
        pub fault: Option<String>,
    }

    no_relations!();
}

pub mod block_list_part {
    use sea_orm::entity::prelude::*;

    #[derive(Clone, Debug, DeriveEntityModel)]
    #[sea_orm(table_name = "block_list_part")]
    pub struct Model {
        #[sea_orm(primary_key, auto_increment = false)]
        pub edition: i64,
        #[sea_orm(primary_key, auto_increment = false)]
        pub number: i64,
        pub created_at: crate::Time,
        pub places: String,
    }

    no_relations!();
}
