//! Paths of several segments: the most specific address wins, and a shorter one only if it forwards paths.

use domain::address::{self, family, trim};
use domain::paths::AddedPath;

use super::miss::{catch_up, look_up};
use super::target::Target;
use super::{Answer, MAX_SPELLING_BYTES, Unsure};
use crate::domains::DomainId;
use crate::links::Gone;
use crate::links::lookup::DEEPEST;
use crate::redirect::Redirector;

/// `asked` is the key of the whole path, which isn't in the cache.
pub(super) async fn resolve(
    redirector: &Redirector,
    on: DomainId,
    asked: &str,
    path: &str,
    query: &str,
) -> Answer {
    let find = async {
        if let Some(found) = most_specific(redirector, on, asked, path).await? {
            return Ok(Some(found));
        }
        // Before a 404, this waits for what other processes have just made.
        catch_up(redirector).await?;
        most_specific(redirector, on, asked, path).await
    };
    match find.await {
        Ok(Some((target, added))) => super::answer(redirector, target, added, query),
        Ok(None) => Answer::Unknown,
        Err(Unsure) => Answer::Unsure,
    }
}

/// With what follows its address.
async fn most_specific<'a>(
    redirector: &Redirector,
    on: DomainId,
    asked: &str,
    path: &'a str,
) -> Result<Option<(Target, &'a str)>, Unsure> {
    if let Some(whole) = known(redirector, asked).await? {
        return Ok(Some((whole, "")));
    }
    let end = path.match_indices('/').nth(DEEPEST + 1).map_or(path.len(), |(slash, _)| slash);
    for parent in address::parents(&path[..end]) {
        let Some(spelling) = address::from_path(parent) else { continue };
        let key = on.key(spelling);
        let found = match redirector.resolver.cache.get(&key) {
            None => known(redirector, &key).await?,
            cached => cached,
        };
        // Punctuation is dropped only at the very end. Further in, it is part of what the visitor added.
        let is_it = |target: &Target| target.forwards_path() && (trim(&key) == key || target.key() == key);
        if let Some(target) = found.filter(is_it) {
            return Ok(Some((target, &path[parent.len() + 1..])));
        }
    }
    Ok(None)
}

/// An address that this node hasn't heard of is taken not to exist, just as a link in its cache is taken to
/// be current. So a forwarded visit waits for no database, and works in an outage.
async fn known(redirector: &Redirector, key: &str) -> Result<Option<Target>, Unsure> {
    let resolver = &redirector.resolver;
    if key.len() > MAX_SPELLING_BYTES || resolver.filter.rules_out(&family(key)) {
        return Ok(None);
    }
    match Box::pin(look_up(redirector, key)).await {
        Err(Unsure) if resolver.snapshot.lacks(key).await => Ok(None),
        found => found,
    }
}

/// Blocks apply to the addresses that the visitor could end at.
pub(super) fn answer(redirector: &Redirector, target: Target, added: &str, query: &str) -> Answer {
    let Ok(added) = AddedPath::parse(added) else { return Answer::Unknown };
    let rules = &redirector.rules;
    let is_blocked = |(host, to): (&str, &str)| {
        rules.blocks_any([(host, &*target.overridden(added.onto(to), query))].into_iter(), query)
    };
    if !rules.blocks_nothing() && target.places().any(is_blocked) {
        return Answer::Gone(Gone::Blocked, target.link_id);
    }
    Answer::Forwarded(target, added)
}
