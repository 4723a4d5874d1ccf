//! What Shlink's lists have in common: pages, orders, dates and counts of visits.

use std::ops::Range;

use serde_json::{Value, json};
use service::links::{Numbered, Window};
use service::{Error, Result, Time};

use super::request::{Query, read_time};

#[derive(Clone, Copy)]
pub struct Page {
    number: u64,
    size: u64,
}

impl Page {
    /// A size below one asks for everything, and gets the largest page.
    pub fn read(query: &Query, usual_size: u64) -> Result<Self> {
        let whole = |name: &'static str| {
            let number = query.get(name).map(|text| text.trim().parse::<i64>()).transpose();
            number.map_err(|_| Error::invalid(name, format!("{name} is a whole number.")))
        };
        let size = match whole("itemsPerPage")? {
            None => usual_size,
            Some(..=0) => Window::MOST,
            Some(size) => size.cast_unsigned().min(Window::MOST),
        };
        Ok(Self { number: whole("page")?.unwrap_or(1).max(1).cast_unsigned(), size })
    }

    pub fn window(self) -> Window {
        Window::new((self.number - 1).saturating_mul(self.size), self.size)
    }

    pub fn of<T>(self, Numbered { items, total }: Numbered<T>, show: impl FnMut(T) -> Value) -> Value {
        let pagination = json!({
            "currentPage": self.number,
            "pagesCount": total.div_ceil(self.size).max(1),
            "itemsPerPage": self.size,
            "itemsInCurrentPage": items.len(),
            "totalItems": total,
        });
        let data: Vec<Value> = items.into_iter().map(show).collect();
        json!({ "data": data, "pagination": pagination })
    }

    pub fn of_nothing(self) -> Value {
        self.of(Numbered { items: Vec::<Value>::new(), total: 0 }, |item| item)
    }
}

/// The field of `orderBy`, and whether it descends.
pub fn order<T: Copy>(query: &Query, fields: &[(&str, T)]) -> Result<Option<(T, bool)>> {
    let Some(text) = query.get("orderBy") else { return Ok(None) };
    let (name, direction) = text.split_once('-').unwrap_or((text, "ASC"));
    match (fields.iter().find(|(known, _)| *known == name), direction) {
        (Some((_, field)), "ASC" | "DESC") => Ok(Some((*field, direction == "DESC"))),
        _ => {
            let names: Vec<_> = fields.iter().map(|(name, _)| *name).collect();
            Err(Error::invalid(
                "orderBy",
                format!("Order by one of {}, then -ASC or -DESC.", names.join(", ")),
            ))
        }
    }
}

/// It includes all of the second that `endDate` is in.
pub fn dates(query: &Query) -> Result<Range<Time>> {
    let read = |name: &'static str| query.get(name).map(|text| read_time(name, text)).transpose();
    let end = read("endDate")?.map_or(i64::MAX, |end| end.0 - end.0 % 1_000 + 1_000);
    Ok(read("startDate")?.unwrap_or_default()..Time(end))
}

pub fn visits_summary(clicks: i64, bot_clicks: i64) -> Value {
    json!({ "total": clicks + bot_clicks, "nonBots": clicks, "bots": bot_clicks })
}
