pub mod word {
    use sea_orm::entity::prelude::*;

    #[derive(Clone, Debug, DeriveEntityModel)]
    #[sea_orm(table_name = "word")]
    pub struct Model {
        #[sea_orm(primary_key)]
        pub id: i64,
        pub word: String,
        pub kind: Kind,
        pub anywhere: bool,
        /// The one workspace that may take a reserved word.
        pub workspace_id: Option<i64>,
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

pub mod blocked_domain {
    use sea_orm::entity::prelude::*;

    #[derive(Clone, Debug, DeriveEntityModel)]
    #[sea_orm(table_name = "blocked_domain")]
    pub struct Model {
        #[sea_orm(primary_key)]
        pub id: i64,
        pub domain: String,
        pub created_at: crate::Time,
    }

    no_relations!();
}
