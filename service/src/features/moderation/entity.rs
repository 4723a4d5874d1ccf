pub mod block_list_draft {
    use sea_orm::entity::prelude::*;

    #[derive(Clone, Debug, DeriveEntityModel)]
    #[sea_orm(table_name = "block_list_draft")]
    pub struct Model {
        #[sea_orm(primary_key, auto_increment = false)]
        pub edition: i64,
        pub name: String,
        pub url: Option<String>,
        pub digest: String,
        pub entries: i64,
        pub skipped: i64,
        pub impact: String,
        pub created_at: crate::Time,
    }

    no_relations!();
}

pub mod report {
    use sea_orm::entity::prelude::*;

    #[derive(Clone, Debug, DeriveEntityModel)]
    #[sea_orm(table_name = "report")]
    pub struct Model {
        #[sea_orm(primary_key)]
        pub id: i64,
        pub link_id: crate::LinkId,
        pub reason: Reason,
        pub details: String,
        /// Where the link led when it was reported, one a line. Older reports don't say.
        pub destinations: Option<String>,
        /// A ban or a takedown has stopped the link, and nobody has reviewed this.
        pub is_held: bool,
        pub created_at: crate::Time,
    }

    #[derive(Clone, Copy, Debug, PartialEq, Eq, EnumIter, DeriveActiveEnum, serde::Deserialize)]
    #[sea_orm(rs_type = "String", db_type = "Text", rename_all = "snake_case")]
    #[serde(rename_all = "snake_case")]
    pub enum Reason {
        Phishing,
        Malware,
        Spam,
        Other,
    }

    no_relations!();
}

pub mod takedown {
    use sea_orm::entity::prelude::*;

    #[derive(Clone, Debug, DeriveEntityModel)]
    #[sea_orm(table_name = "takedown")]
    pub struct Model {
        #[sea_orm(primary_key)]
        pub id: crate::TakedownId,
        /// Who made it, or undid it.
        pub account_id: crate::AccountId,
        /// The filter, in words.
        pub about: String,
        pub links: i64,
        pub users: i64,
        pub created_at: crate::Time,
        pub undone_at: Option<crate::Time>,
        /// Every link and account has been brought into line.
        pub is_settled: bool,
    }

    no_relations!();
}

pub mod takedown_link {
    use sea_orm::entity::prelude::*;

    #[derive(Clone, Debug, DeriveEntityModel)]
    #[sea_orm(table_name = "takedown_link")]
    pub struct Model {
        #[sea_orm(primary_key, auto_increment = false)]
        pub takedown_id: crate::TakedownId,
        #[sea_orm(primary_key, auto_increment = false)]
        pub link_id: crate::LinkId,
    }

    no_relations!();
}

pub mod takedown_account {
    use sea_orm::entity::prelude::*;

    #[derive(Clone, Debug, DeriveEntityModel)]
    #[sea_orm(table_name = "takedown_account")]
    pub struct Model {
        #[sea_orm(primary_key, auto_increment = false)]
        pub takedown_id: crate::TakedownId,
        #[sea_orm(primary_key, auto_increment = false)]
        pub account_id: crate::AccountId,
        pub status_before: crate::identity::Status,
    }

    no_relations!();
}
