//! Carries what has been typed in a page's other forms over the sending of one.

use js_sys::Reflect;
use leptos::prelude::*;
use leptos::wasm_bindgen::JsValue;
use web_sys::{Element, HtmlElement};

use super::browser::each;

const FIELDS: &str = "form[method=post] :is(textarea, input:not([type=hidden], [type=password], [type=file], \
                      [type=checkbox], [type=radio]))";
const PREFIX: &str = "draft ";

pub(super) fn keep(sent: &Element) -> Option<()> {
    let storage = window().session_storage().ok()??;
    each(FIELDS, |field| {
        let [typed, shown] = ["value", "defaultValue"].map(|name| text(&field, name));
        if let Some((key, typed)) = key_of(&field).zip(typed).filter(|_| !sent.contains(Some(&field)))
            && Some(&typed) != shown.as_ref()
        {
            let _ = storage.set_item(&key, &typed);
        }
    });
    Some(())
}

/// Those that this page has no field for are dropped.
pub(super) fn restore() -> Option<()> {
    let storage = window().session_storage().ok()??;
    each(FIELDS, |field| {
        if let Some(typed) = key_of(&field).and_then(|key| storage.get_item(&key).ok()?) {
            let _ = Reflect::set(&field, &"value".into(), &typed.into());
            field.closest("details").ok().flatten().map(|fold| fold.set_attribute("open", ""));
        }
    });
    let keys = Vec::from_iter((0..storage.length().ok()?).filter_map(|at| storage.key(at).ok()?));
    keys.iter().filter(|key| key.starts_with(PREFIX)).try_for_each(|key| storage.remove_item(key).ok())
}

fn key_of(field: &HtmlElement) -> Option<String> {
    let action = field.closest("form").ok()??.get_attribute("action")?;
    Some(format!("{PREFIX}{action} {}", field.get_attribute("name")?))
}

fn text(field: &JsValue, property: &str) -> Option<String> {
    Reflect::get(field, &property.into()).ok()?.as_string()
}
