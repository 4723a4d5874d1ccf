use service::runtime::health;

use crate::web::{Member, Reply};

pub async fn dismiss(member: Member) -> Reply {
    health::dismiss_warnings(&member.pith, &member.actor).await?;
    member.go(member.form_page())
}
