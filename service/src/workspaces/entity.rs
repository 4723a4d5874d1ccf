pub mod workspace {
    use sea_orm::entity::prelude::*;

    #[derive(Clone, Debug, DeriveEntityModel)]
    #[sea_orm(table_name = "workspace")]
    pub struct Model {
        #[sea_orm(primary_key)]
        pub id: i64,
        /// An account's own has none.
        pub name: Option<String>,
        pub standing: Standing,
        /// Where the links go of an account that has been deleted.
        pub heir_id: Option<i64>,
        pub created_at: crate::Time,
    }

    #[derive(Clone, Copy, Debug, PartialEq, Eq, EnumIter, DeriveActiveEnum)]
    #[sea_orm(rs_type = "String", db_type = "Text", rename_all = "snake_case")]
    pub enum Standing {
        Good,
        Banned,
        Deleted,
    }

    no_relations!();
}

pub mod former_member {
    use sea_orm::entity::prelude::*;

    #[derive(Clone, Debug, DeriveEntityModel)]
    #[sea_orm(table_name = "former_member")]
    pub struct Model {
        #[sea_orm(primary_key, auto_increment = false)]
        pub workspace_id: i64,
        #[sea_orm(primary_key, auto_increment = false)]
        pub account_id: i64,
        /// No invitation up to this one lets them back in.
        pub last_token: i64,
    }

    no_relations!();
}

pub mod member {
    use sea_orm::entity::prelude::*;

    #[derive(Clone, Debug, DeriveEntityModel)]
    #[sea_orm(table_name = "member")]
    pub struct Model {
        #[sea_orm(primary_key, auto_increment = false)]
        pub workspace_id: i64,
        #[sea_orm(primary_key, auto_increment = false)]
        pub account_id: i64,
        pub role: crate::Role,
        pub created_at: crate::Time,
    }

    no_relations!();
}
