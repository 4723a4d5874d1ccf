//! A form as a page showed it, which can be filled in and sent at any later time.

use std::cell::RefCell;

use lol_html::html_content::Element;
use lol_html::{RewriteStrSettings, element, rewrite_str};

use super::{Client, Reply};

#[derive(Clone)]
pub struct Form {
    client: Client,
    action: String,
    fields: Vec<(String, String)>,
}

impl Client {
    /// The first form on a page whose path ends so.
    pub async fn open(&self, page: &str, ending: &str) -> Form {
        self.form_in(&self.get(page).await.expect(200), ending)
    }

    #[track_caller]
    pub fn form_in(&self, page: &Reply, ending: &str) -> Form {
        let mut forms = forms_in(self, &page.text).into_iter();
        let found = forms.find(|form| form.action.split('?').next().unwrap().ends_with(ending));
        found.unwrap_or_else(|| panic!("no form for {ending} is in {}", page.text))
    }
}

impl Form {
    /// Types in a field, ticks a box, or presses a button that has a name.
    pub fn with(&self, name: &str, value: &str) -> Self {
        let mut form = self.clone();
        form.fields.retain(|(other, _)| other != name);
        form.fields.push((name.into(), value.into()));
        form
    }

    pub fn at(&self, base: &str) -> Self {
        Self { client: self.client.at(base), ..self.clone() }
    }

    pub fn value(&self, name: &str) -> &str {
        &self.fields.iter().find(|(other, _)| other == name).unwrap().1
    }

    pub async fn send(&self) -> Reply {
        let fields = Vec::from_iter(self.fields.iter().map(|(name, value)| (name.as_str(), value.as_str())));
        self.client.form(&self.action, &fields).await
    }

    /// Sends it, expects this question, and answers yes.
    pub async fn confirm(&self, question: &str) -> Reply {
        let asked = self.send().await.expect(200).says(question);
        self.client
            .form_in(&asked, self.action.split('?').next().unwrap())
            .with("confirmed", "on")
            .send()
            .await
    }
}

fn forms_in(client: &Client, html: &str) -> Vec<Form> {
    let forms = RefCell::new(Vec::new());
    let read = |it: &Element, name| {
        it.get_attribute(name).map(|text| html_escape::decode_html_entities(&text).into_owned())
    };
    let begin = element!("form[method=post]", |it| {
        forms.borrow_mut().push(Form {
            client: client.clone(),
            action: read(it, "action").unwrap(),
            fields: Vec::new(),
        });
        Ok(())
    });
    let field =
        element!("form[method=post] input[name], form[method=post] select, form.inline button[name]", |it| {
            let is_box = matches!(read(it, "type").as_deref(), Some("checkbox" | "radio"));
            if !is_box || it.has_attribute("checked") {
                let value = read(it, "value").unwrap_or(if is_box { "on" } else { "" }.into());
                forms.borrow_mut().last_mut().unwrap().fields.push((read(it, "name").unwrap(), value));
            }
            Ok(())
        });
    let choice = element!("form[method=post] option:first-child, form[method=post] option[selected]", |it| {
        if let Some(value) = read(it, "value") {
            forms.borrow_mut().last_mut().unwrap().fields.last_mut().unwrap().1 = value;
        }
        Ok(())
    });
    let settings = [begin, field, choice]
        .into_iter()
        .fold(RewriteStrSettings::new(), |all, it| all.append_element_content_handler(it));
    rewrite_str(html, settings).unwrap();
    forms.take()
}
