pub mod account {
    use sea_orm::entity::prelude::*;

    #[derive(Clone, Debug, DeriveEntityModel)]
    #[sea_orm(table_name = "account")]
    pub struct Model {
        #[sea_orm(primary_key)]
        pub id: crate::AccountId,
        pub email: String,
        pub email_state: EmailState,
        /// Someone who came through the provider has none.
        pub password_hash: Option<String>,
        pub totp_secret: Option<String>,
        /// The 30-second step of the last code used. Only a later one is taken.
        pub totp_step: i64,
        pub is_admin: bool,
        pub status: Status,
        /// Their own.
        pub workspace_id: crate::WorkspaceId,
        /// The one that they last opened.
        pub last_workspace_id: Option<crate::WorkspaceId>,
        pub total_quota: Option<i64>,
        pub daily_quota: Option<i64>,
        pub created_at: crate::Time,
    }

    #[derive(Clone, Copy, Debug, PartialEq, Eq, EnumIter, DeriveActiveEnum, serde::Deserialize)]
    #[sea_orm(rs_type = "String", db_type = "Text", rename_all = "snake_case")]
    #[serde(rename_all = "snake_case")]
    pub enum Status {
        Active,
        /// Waits for an admin's approval.
        Pending,
        /// Can't sign in or use keys.
        Disabled,
        /// Their links are disabled too.
        Banned,
    }

    impl Status {
        pub fn can_sign_in(self) -> bool {
            matches!(self, Self::Active | Self::Pending)
        }
    }

    #[derive(Clone, Copy, Debug, PartialEq, Eq, EnumIter, DeriveActiveEnum)]
    #[sea_orm(rs_type = "String", db_type = "Text", rename_all = "snake_case")]
    pub enum EmailState {
        Unverified,
        /// It was given while the policy asked for proof, so older accounts are never held up.
        Awaited,
        Verified,
    }

    no_relations!();
}

pub mod recovery_code {
    use sea_orm::entity::prelude::*;

    #[derive(Clone, Debug, DeriveEntityModel)]
    #[sea_orm(table_name = "recovery_code")]
    pub struct Model {
        #[sea_orm(primary_key, auto_increment = false)]
        pub account_id: crate::AccountId,
        #[sea_orm(primary_key, auto_increment = false)]
        pub secret_hash: String,
    }

    no_relations!();
}

pub mod identity {
    use sea_orm::entity::prelude::*;

    #[derive(Clone, Debug, DeriveEntityModel)]
    #[sea_orm(table_name = "identity")]
    pub struct Model {
        #[sea_orm(primary_key, auto_increment = false)]
        pub issuer: String,
        #[sea_orm(primary_key, auto_increment = false)]
        pub subject: String,
        pub account_id: crate::AccountId,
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
        pub account_id: crate::AccountId,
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
        pub id: crate::KeyId,
        pub secret_hash: String,
        /// The key's first characters, to tell it from its owner's others.
        pub hint: String,
        pub name: String,
        pub scope: crate::Scope,
        pub account_id: crate::AccountId,
        pub workspace_id: crate::WorkspaceId,
        pub created_at: crate::Time,
        pub last_used_at: Option<crate::Time>,
        pub expires_at: Option<crate::Time>,
    }

    no_relations!();
}

pub mod token {
    use sea_orm::entity::prelude::*;

    #[derive(Clone, Debug, DeriveEntityModel)]
    #[sea_orm(table_name = "token")]
    pub struct Model {
        #[sea_orm(primary_key)]
        pub id: crate::TokenId,
        pub secret_hash: String,
        pub purpose: Purpose,
        /// Whose account it is about, or who made the invitation.
        pub account_id: Option<crate::AccountId>,
        /// The one address that it is good for.
        pub email: Option<String>,
        /// Nobody but that address has seen it.
        pub was_mailed: bool,
        pub workspace_id: Option<crate::WorkspaceId>,
        pub role: Option<crate::Role>,
        /// Why an invitation will let nobody in.
        pub fault: Option<Fault>,
        /// For a sign-in at the provider, its challenge and where to go next, as JSON.
        pub detail: Option<String>,
        pub created_at: crate::Time,
        pub expires_at: crate::Time,
    }

    #[derive(Clone, Copy, Debug, PartialEq, Eq, EnumIter, DeriveActiveEnum)]
    #[sea_orm(rs_type = "String", db_type = "Text", rename_all = "snake_case")]
    pub enum Purpose {
        SetUp,
        /// To the site.
        Invitation,
        /// To a workspace.
        Membership,
        Reset,
        Verification,
        /// Its address is the one that the account is to have.
        EmailChange,
        /// The `state` of a sign-in at the provider.
        Provider,
    }

    #[derive(Clone, Copy, Debug, PartialEq, Eq, EnumIter, DeriveActiveEnum)]
    #[sea_orm(rs_type = "String", db_type = "Text", rename_all = "snake_case")]
    pub enum Fault {
        /// The mail server didn't take it.
        Undelivered,
        /// Its sender has lost the right to give it.
        Void,
    }

    no_relations!();
}

pub mod device {
    use sea_orm::entity::prelude::*;

    #[derive(Clone, Debug, DeriveEntityModel)]
    #[sea_orm(table_name = "device")]
    pub struct Model {
        #[sea_orm(primary_key, auto_increment = false)]
        pub account_id: crate::AccountId,
        #[sea_orm(primary_key, auto_increment = false)]
        pub secret_hash: String,
        pub created_at: crate::Time,
    }

    no_relations!();
}

pub mod former_account {
    use sea_orm::entity::prelude::*;

    #[derive(Clone, Debug, DeriveEntityModel)]
    #[sea_orm(table_name = "former_account")]
    pub struct Model {
        #[sea_orm(primary_key, auto_increment = false)]
        pub id: crate::AccountId,
        pub email: String,
        pub deleted_at: crate::Time,
    }

    no_relations!();
}

pub mod workspace {
    use sea_orm::entity::prelude::*;

    #[derive(Clone, Debug, DeriveEntityModel)]
    #[sea_orm(table_name = "workspace")]
    pub struct Model {
        #[sea_orm(primary_key)]
        pub id: crate::WorkspaceId,
        /// An account's own has none.
        pub name: Option<String>,
        pub standing: Standing,
        /// Where the links go of an account that has been deleted.
        pub heir_id: Option<crate::WorkspaceId>,
        pub links_for_members: bool,
        pub editors_change_own: bool,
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
        pub workspace_id: crate::WorkspaceId,
        #[sea_orm(primary_key, auto_increment = false)]
        pub account_id: crate::AccountId,
        /// No invitation up to this one lets them back in.
        pub last_token: crate::TokenId,
    }

    no_relations!();
}

pub mod removed_address {
    use sea_orm::entity::prelude::*;

    #[derive(Clone, Debug, DeriveEntityModel)]
    #[sea_orm(table_name = "removed_address")]
    pub struct Model {
        #[sea_orm(primary_key, auto_increment = false)]
        pub workspace_id: crate::WorkspaceId,
        #[sea_orm(primary_key, auto_increment = false)]
        pub email_hash: String,
    }

    no_relations!();
}

pub mod member {
    use sea_orm::entity::prelude::*;

    #[derive(Clone, Debug, DeriveEntityModel)]
    #[sea_orm(table_name = "member")]
    pub struct Model {
        #[sea_orm(primary_key, auto_increment = false)]
        pub workspace_id: crate::WorkspaceId,
        #[sea_orm(primary_key, auto_increment = false)]
        pub account_id: crate::AccountId,
        pub role: crate::Role,
        pub created_at: crate::Time,
    }

    no_relations!();
}
