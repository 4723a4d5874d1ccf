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

pub mod destination_rule {
    use sea_orm::entity::prelude::*;

    #[derive(Clone, Debug, DeriveEntityModel)]
    #[sea_orm(table_name = "destination_rule")]
    pub struct Model {
        #[sea_orm(primary_key)]
        pub id: i64,
        pub place: String,
        pub kind: Kind,
        pub created_at: crate::Time,
    }

    #[derive(Clone, Copy, Debug, PartialEq, Eq, EnumIter, DeriveActiveEnum, serde::Deserialize)]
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
        pub id: i64,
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

pub mod report {
    use sea_orm::entity::prelude::*;

    #[derive(Clone, Debug, DeriveEntityModel)]
    #[sea_orm(table_name = "report")]
    pub struct Model {
        #[sea_orm(primary_key)]
        pub id: i64,
        pub link_id: i64,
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
        pub id: i64,
        /// Who made it, or undid it.
        pub account_id: i64,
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
        pub takedown_id: i64,
        #[sea_orm(primary_key, auto_increment = false)]
        pub link_id: i64,
    }

    no_relations!();
}

pub mod takedown_account {
    use sea_orm::entity::prelude::*;

    #[derive(Clone, Debug, DeriveEntityModel)]
    #[sea_orm(table_name = "takedown_account")]
    pub struct Model {
        #[sea_orm(primary_key, auto_increment = false)]
        pub takedown_id: i64,
        #[sea_orm(primary_key, auto_increment = false)]
        pub account_id: i64,
        pub status_before: crate::accounts::Status,
    }

    no_relations!();
}
