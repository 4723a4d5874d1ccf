pub mod url {
    use sea_orm::entity::prelude::*;

    use crate::links::link::{DisabledBy, TitleSource};

    #[derive(Clone, Debug, DeriveEntityModel, serde::Serialize, serde::Deserialize)]
    #[sea_orm(table_name = "url")]
    pub struct Model {
        #[sea_orm(primary_key, auto_increment = false)]
        pub id: crate::LinkId,
        pub shard: i16,
        pub workspace_id: crate::WorkspaceId,
        /// Who made it. The account may be gone.
        pub account_id: crate::AccountId,
        pub domain_id: crate::domains::DomainId,
        pub code: String,
        pub destination: String,
        pub destination_hash: i64,
        pub host: Option<String>,
        pub title: Option<String>,
        pub title_source: TitleSource,
        #[sea_orm(column_type = "JsonBinary")]
        pub controls: Option<Json>,
        pub is_pinned: bool,
        pub in_print: Option<bool>,
        pub notes: Option<String>,
        pub is_from_shlink: bool,
        pub search_text: String,
        pub disabled_by: Option<DisabledBy>,
        pub created_at: crate::Time,
        pub updated_at: crate::Time,
        pub deleted_at: Option<crate::Time>,
        pub idle_at: Option<crate::Time>,
        pub broken_at: Option<crate::Time>,
        pub added_at: crate::Time,
    }

    no_relations!();
}

pub mod custom_url {
    use sea_orm::entity::prelude::*;

    #[derive(Clone, Debug, DeriveEntityModel)]
    #[sea_orm(table_name = "custom_url")]
    pub struct Model {
        #[sea_orm(primary_key, auto_increment = false)]
        pub domain_id: crate::domains::DomainId,
        #[sea_orm(primary_key, auto_increment = false)]
        pub fold: String,
        pub alias: String,
        pub workspace_id: crate::WorkspaceId,
        pub link_id: Option<crate::LinkId>,
        pub position: i64,
    }

    no_relations!();
}

pub mod address {
    use sea_orm::entity::prelude::*;

    #[derive(Clone, Debug, DeriveEntityModel)]
    #[sea_orm(table_name = "address")]
    pub struct Model {
        #[sea_orm(primary_key, auto_increment = false)]
        pub domain_id: crate::domains::DomainId,
        #[sea_orm(primary_key, auto_increment = false)]
        pub spelling: String,
        pub shard: i16,
        /// Set for an alias, whose spellings move together.
        pub fold: Option<String>,
        pub workspace_id: crate::WorkspaceId,
        pub link_id: crate::LinkId,
        pub retired: bool,
    }

    impl Model {
        pub fn new(link: &crate::links::link::Link, spelling: &str, fold: Option<String>) -> Self {
            let domain_id = link.domain;
            let workspace_id = link.workspace_id;
            let link_id = link.id;
            let shard = domain::address::shard(spelling).into();
            Self {
                domain_id,
                spelling: spelling.to_owned(),
                shard,
                fold,
                workspace_id,
                link_id,
                retired: false,
            }
        }
    }

    /// Picks the row of one spelling, naming its shard.
    pub fn is_spelled(on: crate::domains::DomainId, spelling: &str) -> sea_orm::Condition {
        let shard = i16::from(domain::address::shard(spelling));
        sea_orm::Condition::all()
            .add(Column::DomainId.eq(on))
            .add(Column::Spelling.eq(spelling))
            .add(Column::Shard.eq(shard))
    }

    no_relations!();
}

pub mod link_tag {
    use sea_orm::entity::prelude::*;

    #[derive(Clone, Debug, DeriveEntityModel)]
    #[sea_orm(table_name = "link_tag")]
    pub struct Model {
        #[sea_orm(primary_key, auto_increment = false)]
        pub link_id: crate::LinkId,
        #[sea_orm(primary_key, auto_increment = false)]
        pub fold: String,
        pub name: String,
        pub position: i64,
        pub workspace_id: crate::WorkspaceId,
    }

    no_relations!();
}

pub mod link_total {
    use sea_orm::entity::prelude::*;

    #[derive(Clone, Debug, Default, DeriveEntityModel)]
    #[sea_orm(table_name = "link_total")]
    pub struct Model {
        #[sea_orm(primary_key, auto_increment = false)]
        pub link_id: crate::LinkId,
        pub workspace_id: crate::WorkspaceId,
        pub clicks: i64,
        pub bot_clicks: i64,
        pub imported_clicks: i64,
        pub last_click_at: Option<crate::Time>,
        pub erased_at: Option<crate::Time>,
        pub click_limit: Option<i64>,
        pub admitted: i64,
        pub fallback_clicks: i64,
        pub is_printed: bool,
        pub external_id: Option<String>,
    }

    no_relations!();
}

pub mod forwarder {
    use sea_orm::entity::prelude::*;

    #[derive(Clone, Debug, DeriveEntityModel)]
    #[sea_orm(table_name = "forwarder")]
    pub struct Model {
        #[sea_orm(primary_key, auto_increment = false)]
        pub domain_id: crate::domains::DomainId,
        #[sea_orm(primary_key, auto_increment = false)]
        pub fold: String,
        #[sea_orm(primary_key, auto_increment = false)]
        pub link_id: crate::LinkId,
        pub workspace_id: crate::WorkspaceId,
    }

    no_relations!();
}
