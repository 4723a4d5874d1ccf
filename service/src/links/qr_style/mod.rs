//! The colours and the logo that a link's code is drawn with: its own, or else its workspace's.

mod logo;
mod usual;

use std::collections::HashMap;

use base64::prelude::{BASE64_STANDARD, Engine};
use domain::Colour;
use sea_orm::{
    ColumnTrait, ConnectionTrait, DbErr, EntityTrait, IntoActiveModel, QueryFilter, QueryOrder, QuerySelect,
};

use entity::{Column, Entity, Model};
pub use logo::Logo;
pub(crate) use usual::usual_in;
pub use usual::{set_usual_style, usual_style};

use super::finding;
use super::link::Link;
use crate::access::Permission::ReadLinks;
use crate::identity::workspaces;
use crate::storage::Store;
use crate::{Actor, Error, LinkId, Result, WorkspaceId};

/// WCAG's ratio, which leaves a margin for cheap print and poor light.
const LEAST_CONTRAST: f64 = 3.0;
const MOST_OFFERED: u64 = 20;

mod entity {
    use sea_orm::entity::prelude::*;

    #[derive(Clone, Debug, DeriveEntityModel)]
    #[sea_orm(table_name = "qr_style")]
    pub struct Model {
        #[sea_orm(primary_key, auto_increment = false)]
        pub link_id: crate::LinkId,
        pub workspace_id: crate::WorkspaceId,
        pub color: String,
        pub background: String,
        pub logo: Option<Vec<u8>>,
    }

    no_relations!();
}

#[derive(Clone, Debug, PartialEq)]
pub struct Style {
    pub color: Colour,
    pub background: Colour,
    pub logo: Option<Logo>,
}

/// A field that is `None` stays as it is.
#[derive(Clone, Debug, Default)]
pub struct StyleEdit {
    pub color: Option<String>,
    pub background: Option<String>,
    /// The bytes of a file, or with `Some(None)` no logo.
    pub logo: Option<Option<Vec<u8>>>,
}

impl StyleEdit {
    /// Reads the logo, which takes too long for a transaction.
    async fn read(self) -> Result<impl FnOnce(Style) -> Result<Style>> {
        let colours = parse_colours(&self.color, &self.background)?;
        let logo = Logo::edit(self.logo).await?;
        Ok(move |old: Style| Style { logo: logo.unwrap_or(old.logo), ..old }.recoloured(colours))
    }
}

impl Default for Style {
    fn default() -> Self {
        Self { color: Colour::BLACK, background: Colour::WHITE, logo: None }
    }
}

impl Style {
    pub(crate) fn recoloured(self, [color, background]: [Option<Colour>; 2]) -> Result<Self> {
        let color = color.unwrap_or(self.color);
        let background = background.unwrap_or(self.background);
        let refusal = "Many phones couldn’t read that. Make the colour darker, or the background lighter.";
        let is_legible = color.contrast_on(background) >= LEAST_CONTRAST;
        if is_legible {
            Ok(Self { color, background, ..self })
        } else {
            Err(Error::invalid("color", refusal))
        }
    }
}

/// A style as an export holds it.
#[derive(Clone, Debug, serde::Serialize, serde::Deserialize)]
pub(crate) struct StyleText {
    color: String,
    background: String,
    /// A PNG, in base64.
    logo: Option<String>,
}

impl From<Style> for StyleText {
    fn from(Style { color, background, logo }: Style) -> Self {
        let logo = logo.map(|logo| BASE64_STANDARD.encode(logo.0));
        Self { color: color.to_string(), background: background.to_string(), logo }
    }
}

impl StyleText {
    pub async fn parse(self) -> Result<Style> {
        let logo = match self.logo {
            Some(text) => Some(Logo::parse(BASE64_STANDARD.decode(text).unwrap_or_default()).await?),
            None => None,
        };
        Style { logo, ..Style::default() }
            .recoloured(parse_colours(&Some(self.color), &Some(self.background))?)
    }
}

pub(crate) fn parse_colours(
    color: &Option<String>,
    background: &Option<String>,
) -> Result<[Option<Colour>; 2]> {
    let parse = |field, text: &Option<String>| {
        text.as_deref().map(str::parse).transpose().map_err(|error| Error::invalid(field, error))
    };
    Ok([parse("color", color)?, parse("background", background)?])
}

pub async fn style(store: &Store, actor: &Actor, id: LinkId) -> Result<Style> {
    finding::get(store, actor, id).await?;
    Ok(load_one(store.read(), actor.workspace_id, id).await?)
}

pub async fn set_style(store: &Store, actor: &Actor, id: LinkId, edit: StyleEdit) -> Result<Style> {
    finding::get_to_edit(store, actor, id).await?;
    let edit = edit.read().await?;

    // Under the workspace's lock, the link can't be deleted for good meanwhile.
    let txn = store.begin().await?;
    workspaces::lock(&txn, [actor.workspace_id]).await?;
    if !Link::load(&txn, &[id]).await?.iter().any(|link| link.workspace_id == actor.workspace_id) {
        return Err(Error::NotFound);
    }
    let style = edit(load_one(&txn, actor.workspace_id, id).await?)?;
    let is_own = style != usual_in(&txn, actor.workspace_id).await?;
    save(&txn, actor.workspace_id, id, is_own.then_some(&style)).await?;
    txn.commit().await?;
    Ok(style)
}

/// Has a link follow its workspace's style again.
pub async fn drop_style(store: &Store, actor: &Actor, id: LinkId) -> Result<()> {
    finding::get_to_edit(store, actor, id).await?;
    Ok(save(store.write(), actor.workspace_id, id, None).await?)
}

/// With none, it has its workspace's.
pub(crate) async fn save(
    txn: &impl ConnectionTrait,
    workspace_id: WorkspaceId,
    id: LinkId,
    style: Option<&Style>,
) -> Result<(), DbErr> {
    Entity::delete_by_id(id).exec(txn).await?;
    if let Some(style) = style {
        let color = style.color.to_string();
        let background = style.background.to_string();
        let logo = style.logo.as_ref().map(|logo| logo.0.to_vec());
        let row = Model { link_id: id, workspace_id, color, background, logo };
        Entity::insert(row.into_active_model()).exec_without_returning(txn).await?;
    }
    Ok(())
}

/// The newest links that have a style, which a whole set can borrow.
pub async fn styled_links(store: &Store, actor: &Actor) -> Result<Vec<Link>> {
    actor.require(ReadLinks)?;
    let select = Entity::find()
        .select_only()
        .column(Column::LinkId)
        .filter(Column::WorkspaceId.eq(actor.workspace_id));
    let ids = select.order_by_desc(Column::LinkId).limit(MOST_OFFERED).into_tuple().all(store.read()).await?;
    finding::get_many(store, actor, &ids).await
}

pub(crate) async fn load_one(
    db: &impl ConnectionTrait,
    workspace_id: WorkspaceId,
    id: LinkId,
) -> Result<Style, DbErr> {
    match load(db, &[id]).await?.remove(&id) {
        Some(own) => Ok(own),
        None => usual_in(db, workspace_id).await,
    }
}

/// Of those that have one.
pub(crate) async fn load(db: &impl ConnectionTrait, ids: &[LinkId]) -> Result<HashMap<LinkId, Style>, DbErr> {
    let rows = Entity::find().filter(Column::LinkId.is_in(ids.iter().copied())).all(db).await?;
    let style = |row: Model| {
        let id = row.link_id;
        let style = read(&row.color, &row.background, row.logo);
        if style.is_none() {
            tracing::error!(link = id.0, "the look of a link's QR code can't be read, so it is drawn plain");
        }
        Some((id, style?))
    };
    Ok(rows.into_iter().filter_map(style).collect())
}

fn read(color: &str, background: &str, logo: Option<Vec<u8>>) -> Option<Style> {
    let is_png = |logo: &Vec<u8>| image::guess_format(logo).is_ok_and(|it| it == image::ImageFormat::Png);
    let style = Style { color: color.parse().ok()?, background: background.parse().ok()?, logo: None };
    match logo {
        None => Some(style),
        Some(logo) => is_png(&logo).then(|| Style { logo: Some(Logo(logo.into())), ..style }),
    }
}

/// For a whole row of the table.
pub(crate) fn is_readable(row: &sea_orm::QueryResult) -> bool {
    sea_orm::FromQueryResult::from_query_result(row, "")
        .is_ok_and(|row: Model| read(&row.color, &row.background, row.logo).is_some())
}

pub(crate) async fn delete_for(txn: &impl ConnectionTrait, links: &[Link]) -> Result<(), DbErr> {
    let theirs = Column::LinkId.is_in(links.iter().map(|link| link.id));
    Entity::delete_many().filter(theirs).exec(txn).await.map(drop)
}
