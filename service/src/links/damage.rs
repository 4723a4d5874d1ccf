//! A link whose row can't be read whole. It leads nowhere, but can be listed, exported, mended and deleted.

use domain::Destination;
use sea_orm::{DbErr, QueryResult, TryGetable};
use serde_json::{Value, json};

use super::entity::url::DisabledBy;
use super::{Controls, Link, LinkId, Password, TitleSource};
use crate::domains::DomainId;

pub(super) const DESTINATION: &str = "destination";

impl Link {
    /// Keeps each part that can be read, and names the others.
    pub(super) fn salvage(row: &QueryResult) -> Result<Self, DbErr> {
        let mut cells = Cells { row, damaged: Vec::new() };
        let text: String = cells.read(DESTINATION).unwrap_or_default();
        let destination = Destination::stored(&text).or_else(|_| {
            cells.damaged = vec![DESTINATION.into()];
            Destination::stored("about:invalid").map_err(|error| DbErr::Type(error.to_string()))
        })?;
        let id = LinkId(row.try_get("", "id")?);
        let code = cells.read("code").unwrap_or_default();
        let created_at = cells.read("created_at").unwrap_or_default();
        Ok(Self {
            title: cells.read("title").flatten(),
            title_source: cells.read("title_source").unwrap_or(TitleSource::Nowhere),
            disabled_by: cells.read("disabled_by").unwrap_or(Some(DisabledBy::Admin)),
            added_at: cells.read("added_at").unwrap_or_default(),
            updated_at: cells.read("updated_at").unwrap_or_default(),
            deleted_at: cells.read("deleted_at").flatten(),
            idle_at: cells.read("idle_at").flatten(),
            broken_at: cells.read("broken_at").flatten(),
            domain: DomainId(row.try_get("", "domain_id")?),
            made_by: cells.read("account_id").unwrap_or_default(),
            is_pinned: cells.read("is_pinned").unwrap_or_default(),
            controls: cells.controls(),
            damaged: cells.damaged,
            ..Self::new(id, row.try_get("", "workspace_id")?, code, destination, created_at)
        })
    }

    /// Whether mending it takes a new destination.
    pub fn has_lost_destination(&self) -> bool {
        self.damaged.iter().any(|part| part == DESTINATION)
    }
}

struct Cells<'a> {
    row: &'a QueryResult,
    damaged: Vec<String>,
}

impl Cells<'_> {
    fn read<T: TryGetable>(&mut self, column: &str) -> Option<T> {
        self.row.try_get("", column).inspect_err(|_| self.damaged.push(column.into())).ok()
    }

    /// A link that may have had a password gets one that nobody knows, so that mending it opens nothing.
    fn controls(&mut self) -> Controls {
        let shut = Some(Password::unknown());
        let mut fields = match self.row.try_get("", "controls") {
            Ok(None) => return Controls::default(),
            Ok(Some(Value::Object(fields))) => fields,
            _ => {
                self.damaged.push("controls".into());
                return Controls { password: shut, ..Controls::default() };
            }
        };
        fields.retain(|name, value| {
            let is_readable = Controls::from_column(&json!({ name: value })).is_ok();
            self.damaged.extend((!is_readable).then(|| name.clone()));
            is_readable
        });
        let mut controls = Controls::from_column(&Value::Object(fields)).unwrap_or_default();
        if self.damaged.iter().any(|part| part == "password") {
            controls.password = shut;
        }
        controls
    }
}
