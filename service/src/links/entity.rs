pub mod url {
    use sea_orm::entity::prelude::*;

    #[derive(Clone, Debug, DeriveEntityModel)]
    #[sea_orm(table_name = "url")]
    pub struct Model {
        #[sea_orm(primary_key, auto_increment = false)]
        pub id: i64,
        pub shard: i16,
        pub workspace_id: i64,
        /// Who made it. The account may be gone.
        pub account_id: i64,
        pub domain_id: i64,
        pub code: String,
        pub destination: String,
        pub destination_hash: i64,
        pub host: Option<String>,
        pub title: Option<String>,
        pub title_source: TitleSource,
        #[sea_orm(column_type = "JsonBinary")]
        pub controls: Option<Json>,
        pub is_pinned: bool,
        pub search_text: String,
        pub disabled_by: Option<DisabledBy>,
        pub created_at: crate::Time,
        pub updated_at: crate::Time,
        pub deleted_at: Option<crate::Time>,
        pub idle_at: Option<crate::Time>,
        pub broken_at: Option<crate::Time>,
        pub added_at: crate::Time,
    }

    #[derive(Clone, Copy, Debug, PartialEq, Eq, EnumIter, DeriveActiveEnum)]
    #[sea_orm(rs_type = "String", db_type = "Text", rename_all = "snake_case")]
    pub enum TitleSource {
        /// There is no title, and none is being fetched.
        Nowhere,
        Pending,
        Page,
        Person,
    }

    #[derive(
        Clone, Copy, Debug, PartialEq, Eq, EnumIter, DeriveActiveEnum, serde::Serialize, serde::Deserialize,
    )]
    #[sea_orm(rs_type = "String", db_type = "Text", rename_all = "snake_case")]
    #[serde(rename_all = "snake_case")]
    pub enum DisabledBy {
        Admin,
        /// Lifting the owner's ban enables the link again.
        Ban,
        /// So does undoing the takedown.
        Takedown,
    }

    no_relations!();
}

pub mod custom_url {
    use sea_orm::entity::prelude::*;

    #[derive(Clone, Debug, DeriveEntityModel)]
    #[sea_orm(table_name = "custom_url")]
    pub struct Model {
        #[sea_orm(primary_key, auto_increment = false)]
        pub domain_id: i64,
        #[sea_orm(primary_key, auto_increment = false)]
        pub fold: String,
        pub alias: String,
        pub workspace_id: i64,
        pub link_id: Option<i64>,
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
        pub domain_id: i64,
        #[sea_orm(primary_key, auto_increment = false)]
        pub spelling: String,
        pub shard: i16,
        /// Set for an alias, whose spellings move together.
        pub fold: Option<String>,
        pub workspace_id: i64,
        pub link_id: i64,
        pub retired: bool,
    }

    impl Model {
        pub fn new(link: &crate::links::Link, spelling: &str, fold: Option<String>) -> Self {
            let domain_id = link.domain.0;
            let workspace_id = link.workspace_id;
            let link_id = link.id.0;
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

    /// The row of one spelling, naming its shard.
    pub fn spelled(on: crate::domains::DomainId, spelling: &str) -> Select<Entity> {
        let shard = i16::from(domain::address::shard(spelling));
        Entity::find_by_id((on.0, spelling.to_owned())).filter(Column::Shard.eq(shard))
    }

    no_relations!();
}

pub mod link_tag {
    use sea_orm::entity::prelude::*;

    #[derive(Clone, Debug, DeriveEntityModel)]
    #[sea_orm(table_name = "link_tag")]
    pub struct Model {
        #[sea_orm(primary_key, auto_increment = false)]
        pub link_id: i64,
        #[sea_orm(primary_key, auto_increment = false)]
        pub fold: String,
        pub name: String,
        pub position: i64,
        pub workspace_id: i64,
    }

    no_relations!();
}

pub mod link_total {
    use sea_orm::entity::prelude::*;

    #[derive(Clone, Debug, Default, DeriveEntityModel)]
    #[sea_orm(table_name = "link_total")]
    pub struct Model {
        #[sea_orm(primary_key, auto_increment = false)]
        pub link_id: i64,
        pub workspace_id: i64,
        pub clicks: i64,
        pub bot_clicks: i64,
        pub imported_clicks: i64,
        pub last_click_at: Option<crate::Time>,
        pub erased_at: Option<crate::Time>,
        pub click_limit: Option<i64>,
        pub admitted: i64,
        pub fallback_clicks: i64,
    }

    no_relations!();
}
