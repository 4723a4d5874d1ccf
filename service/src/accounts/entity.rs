pub mod account {
    use sea_orm::entity::prelude::*;

    #[derive(Clone, Debug, DeriveEntityModel)]
    #[sea_orm(table_name = "account")]
    pub struct Model {
        #[sea_orm(primary_key)]
        pub id: i64,
        pub email: String,
        pub password_hash: String,
        pub is_admin: bool,
        pub status: Status,
        pub workspace_id: i64,
        pub created_at: crate::Time,
    }

    #[derive(Clone, Copy, Debug, PartialEq, Eq, EnumIter, DeriveActiveEnum)]
    #[sea_orm(rs_type = "String", db_type = "Text", rename_all = "snake_case")]
    pub enum Status {
        Active,
        /// Can't sign in or use keys.
        Disabled,
        /// Their links are disabled too.
        Banned,
    }

    impl Model {
        /// The person behind the account, unless they have been shut out.
        pub fn actor(self, key_scope: Option<crate::Scope>) -> crate::Result<crate::Actor> {
            let Self { id: account_id, workspace_id, email, is_admin, status, .. } = self;
            let actor = crate::Actor { account_id, workspace_id, email, is_admin, key_scope };
            (status == Status::Active).then_some(actor).ok_or(crate::Error::Unauthorized)
        }
    }

    no_relations!();
}

pub mod workspace {
    use sea_orm::entity::prelude::*;

    #[derive(Clone, Debug, DeriveEntityModel)]
    #[sea_orm(table_name = "workspace")]
    pub struct Model {
        #[sea_orm(primary_key)]
        pub id: i64,
        pub standing: Standing,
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

pub mod session {
    use sea_orm::entity::prelude::*;

    #[derive(Clone, Debug, DeriveEntityModel)]
    #[sea_orm(table_name = "session")]
    pub struct Model {
        #[sea_orm(primary_key, auto_increment = false)]
        pub id_hash: String,
        pub account_id: i64,
        pub device: String,
        pub data: String,
        pub created_at: crate::Time,
        pub last_seen_at: crate::Time,
        pub expires_at: crate::Time,
    }

    no_relations!();
}

pub mod api_key {
    use sea_orm::entity::prelude::*;

    #[derive(Clone, Debug, DeriveEntityModel)]
    #[sea_orm(table_name = "api_key")]
    pub struct Model {
        #[sea_orm(primary_key)]
        pub id: i64,
        pub secret_hash: String,
        /// The key's first characters, to tell it from its owner's others.
        pub hint: String,
        pub name: String,
        pub scope: crate::Scope,
        pub account_id: i64,
        pub workspace_id: i64,
        pub created_at: crate::Time,
        pub last_used_at: Option<crate::Time>,
    }

    no_relations!();
}

pub mod token {
    use sea_orm::entity::prelude::*;

    #[derive(Clone, Debug, DeriveEntityModel)]
    #[sea_orm(table_name = "token")]
    pub struct Model {
        #[sea_orm(primary_key)]
        pub id: i64,
        pub secret_hash: String,
        pub purpose: Purpose,
        /// Whose password it resets, or who made the invitation.
        pub account_id: Option<i64>,
        pub created_at: crate::Time,
        pub expires_at: crate::Time,
    }

    #[derive(Clone, Copy, Debug, PartialEq, Eq, EnumIter, DeriveActiveEnum)]
    #[sea_orm(rs_type = "String", db_type = "Text", rename_all = "snake_case")]
    pub enum Purpose {
        SetUp,
        Invitation,
        Reset,
    }

    no_relations!();
}

pub mod throttle {
    use sea_orm::entity::prelude::*;

    #[derive(Clone, Debug, DeriveEntityModel)]
    #[sea_orm(table_name = "throttle")]
    pub struct Model {
        #[sea_orm(primary_key, auto_increment = false)]
        pub subject_hash: String,
        pub attempts: i64,
        pub ends_at: crate::Time,
    }

    no_relations!();
}
