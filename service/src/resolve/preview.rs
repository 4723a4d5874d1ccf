//! What anyone may learn of a link without following it.

use domain::Destination;

use super::{Answer, Gone, PATIENCE, Target};
use crate::Pith;
use crate::links::{Link, LinkId, Stage, TitleSource};

#[derive(Clone, Debug)]
pub struct Preview {
    /// The preview does without it when the database is away.
    pub title: Option<String>,
    /// The main one first. There are none if they are kept for those who get through.
    pub destinations: Vec<Destination>,
    pub stage: Stage,
    pub has_password: bool,
}

/// A link that is over, with no fallback, is as gone here as it is for a visit.
pub async fn preview(pith: &Pith, target: &Target) -> Result<Preview, Answer> {
    let plain = Default::default();
    let controls = target.gate().map_or(&plain, |gate| &gate.controls);
    let stage = controls.stage(pith.now());
    if stage == Stage::Over && controls.fallback.is_none() {
        return Err(Answer::Gone(Gone::Expired));
    }
    let is_open = stage == Stage::Live && !controls.is_guarded();

    let mut destinations =
        vec![Destination::stored(target.destination()).map_err(|_| Answer::Gone(Gone::Damaged))?];
    for (_, other) in controls.destinations().filter(|(field, _)| *field != "fallback_url") {
        destinations.extend((!destinations.contains(other)).then(|| other.clone()));
    }
    destinations.retain(|_| is_open);
    let link = load(pith, target).await.filter(|link| is_open || link.title_source == TitleSource::Person);
    Ok(Preview {
        title: link.and_then(|link| link.title),
        destinations,
        stage,
        has_password: controls.password.is_some(),
    })
}

async fn load(pith: &Pith, target: &Target) -> Option<Link> {
    let ids = [LinkId(target.link_id)];
    let load = (pith.resolver.is_following() && pith.store.reach(ids[0].key()).is_ok())
        .then(|| Link::load(pith.store.read(), &ids))?;
    tokio::time::timeout(PATIENCE, load).await.ok()?.ok()?.pop()
}
