//! A link whose row can't be read whole. It leads nowhere, but can be listed, exported, mended and deleted.

use crate::links::Visibility;
use domain::Destination;
use sea_orm::{DbErr, QueryResult, TryGetable};
use serde_json::{Value, json};

use crate::links::link::{Controls, Password};

/// A row of `url`, and the names of what couldn't be read of it.
pub(super) struct Cells<'a> {
    row: &'a QueryResult,
    pub damaged: Vec<String>,
}

impl<'a> Cells<'a> {
    pub fn of(row: &'a QueryResult) -> Self {
        Self { row, damaged: Vec::new() }
    }

    pub fn read<T: TryGetable + Default>(&mut self, column: &str) -> T {
        self.read_or(column, T::default())
    }

    pub fn read_or<T: TryGetable>(&mut self, column: &str, stand_in: T) -> T {
        self.row.try_get("", column).inspect_err(|_| self.damaged.push(column.into())).unwrap_or(stand_in)
    }

    pub fn destination(&mut self) -> Result<Destination, DbErr> {
        let text: String = self.row.try_get("", "destination").unwrap_or_default();
        Destination::stored(&text).or_else(|_| {
            self.damaged.push("destination".into());
            Destination::stored("about:invalid").map_err(|error| DbErr::Type(error.to_string()))
        })
    }

    /// A link that may have had a password gets one that nobody knows, so that mending it opens nothing.
    pub fn controls(&mut self) -> Controls {
        let json = match self.row.try_get("", "controls") {
            Ok(None) => return Controls::default(),
            json => json.ok().flatten().unwrap_or_default(),
        };
        if let Ok(controls) = Controls::from_column(&json) {
            return controls;
        }
        let shut = Some(Password::unknown());
        let Value::Object(mut fields) = json else {
            self.damaged.push("controls".into());
            return Controls { password: shut, ..Controls::default() };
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
        if self.damaged.iter().any(|part| part == "visibility") {
            controls.visibility = Visibility::Members;
        }
        controls
    }
}
