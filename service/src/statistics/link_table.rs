//! Every link of a tag or a workspace with its figures: most clicks first, and then the unclicked.

use std::collections::HashSet;

use sea_orm::sea_query::{Expr, Query, SelectStatement, UnionType};
use sea_orm::{ConnectionTrait, Order};

use super::public::FEWEST_VISITORS;
use super::span::Piece;
use super::subject::Subject;
use super::view::View;
use super::{summary, visit};
use crate::links::{self, Filter, Link, Listing, MAX_LIMIT};
use crate::storage::paging::bad_cursor;
use crate::{LinkId, Page, Result};

#[derive(Clone, Debug)]
pub struct LinkFigures {
    pub link: Link,
    pub clicks: i64,
    pub visitors: i64,
    pub scans: i64,
}

/// A cursor is how many of the clicked links have been listed, a dot, and the cursor of the list of links.
pub(super) struct LinkTable {
    /// The id, clicks, visitors and scans of the clicked links, as far as they have been ranked.
    ranked: Vec<(LinkId, [i64; 3])>,
    clicked: HashSet<LinkId>,
}

impl View {
    pub async fn links(&self, cursor: Option<&str>, limit: u64) -> Result<Page<LinkFigures>> {
        links::check_limit(limit)?;
        let (listed, _) = read_cursor(cursor)?;
        LinkTable::rank(self, listed as u64 + limit + 1).await?.page(self, cursor, limit).await
    }
}

impl LinkTable {
    /// Ranks the first so many. Fewer are all there are.
    pub async fn rank(view: &View, most: u64) -> Result<Self> {
        let mut parts = view.pieces(&view.period.range).into_iter().map(|piece| figures_in(view, piece));
        let mut ranked = Vec::new();
        if let Some(mut all) = parts.next() {
            all.unions(parts.map(|part| (UnionType::All, part)));
            let mut select = Query::select();
            select.column("link_id").from_subquery(all, "part").group_by_col("link_id");
            select.exprs(
                ["clicks", "visitors", "scans"].map(|it| Expr::cust(format!("CAST(sum({it}) AS BIGINT)"))),
            );
            let is_listed = if view.of.is_public {
                format!("sum(visitors) >= {FEWEST_VISITORS}")
            } else {
                "sum(clicks) > 0".into()
            };
            select.and_having(Expr::cust(is_listed)).order_by_expr(Expr::cust("2"), Order::Desc);
            select.order_by("link_id", Order::Desc).limit(most);
            for row in view.of.link_store.store.statistics().query_all(&select).await? {
                let at = |column| row.try_get_by_index(column);
                ranked.push((LinkId(at(0)?), [at(1)?, at(2)?, at(3)?]));
            }
        }
        Ok(Self { clicked: ranked.iter().map(|(id, _)| *id).collect(), ranked })
    }

    pub async fn page(&self, view: &View, cursor: Option<&str>, limit: u64) -> Result<Page<LinkFigures>> {
        let (listed, mut rest) = read_cursor(cursor)?;
        let link_store = &view.of.link_store;
        let limit = limit as usize;
        let figures = |link, [clicks, visitors, scans]: [i64; 3]| LinkFigures {
            link: view.of.as_shown(link),
            clicks,
            visitors,
            scans,
        };

        let ranked = self.ranked.get(listed..).unwrap_or_default();
        let shown = &ranked[..ranked.len().min(limit)];
        let mut links = Link::load_by_id(link_store.store.read(), shown.iter().map(|(id, _)| *id)).await?;
        let mut items: Vec<_> =
            shown.iter().filter_map(|(id, sums)| Some(figures(links.remove(id)?, *sums))).collect();
        let listed = listed + shown.len();
        if let Some(link) = &view.of.link {
            items.extend((listed == 0).then(|| figures(link.clone(), [0; 3])));
            return Ok(Page { items, next_cursor: None });
        }
        if shown.len() < ranked.len() {
            return Ok(Page { items, next_cursor: Some(format!("{listed}.")) });
        }

        // The rest would include those with too few visitors to be shown.
        if view.of.is_public {
            return Ok(Page { items, next_cursor: None });
        }
        let tag = if let Subject::Tag(tag) = &view.of.subject { Some(tag.clone()) } else { None };
        let mut listing = Listing {
            filter: Filter { tag, ..Filter::default() },
            cursor: rest.clone(),
            limit: Some(MAX_LIMIT),
            ..Listing::default()
        };
        loop {
            let page = links::list_in(link_store, Some(view.of.workspace_id), &listing).await?;
            for link in page
                .items
                .into_iter()
                .filter(|link| view.of.includes(link) && !self.clicked.contains(&link.id))
            {
                if items.len() == limit {
                    return Ok(Page {
                        items,
                        next_cursor: Some(format!("{listed}.{}", rest.unwrap_or_default())),
                    });
                }
                rest = Some(listing.sort.cursor_after(&link));
                items.push(figures(link, [0; 3]));
            }
            if page.next_cursor.is_none() {
                return Ok(Page { items, next_cursor: None });
            }
            listing.cursor = page.next_cursor;
        }
    }
}

fn read_cursor(cursor: Option<&str>) -> Result<(usize, Option<String>)> {
    let (listed, rest) = cursor.unwrap_or("0.").split_once('.').ok_or_else(bad_cursor)?;
    let listed: u32 = listed.parse().map_err(|_| bad_cursor())?;
    Ok((listed as usize, Some(rest.to_owned()).filter(|rest| !rest.is_empty())))
}

fn figures_in(view: &View, piece: Piece) -> SelectStatement {
    let mut select = Query::select();
    select.column("link_id");
    match piece {
        Piece::Summaries(span, range) => {
            select.columns(["clicks", "visitors", "scans"]).from("summary");
            select.cond_where(view.of.link_summaries().add(summary::within(span, &range)));
        }
        Piece::Visits(range) => {
            for (name, mark) in ["clicks", "visitors", "scans"].into_iter().zip(visit::MARKS) {
                select.expr_as(Expr::cust(format!("CAST({mark} AS INTEGER)")), name);
            }
            select.from("visit").cond_where(view.visits().add(visit::within(&range)));
        }
    }
    select
}
