use domain::Destination;
use domain::routing::{Rule, Share};

use super::{Controls, Password, RedirectStatus, SocialCard};
use crate::Time;

/// Lists each control once, for the struct and for both ways between it and [`Controls`].
macro_rules! controls_edit {
    ($($field:ident: $type:ty,)*) => {
        /// A field that is `None` stays as it is.
        #[derive(Clone, Debug, Default, PartialEq)]
        pub struct ControlsEdit {
            $(pub $field: Option<$type>,)*
        }

        impl ControlsEdit {
            pub fn over(self, old: Controls) -> Controls {
                Controls { $($field: self.$field.unwrap_or(old.$field),)* }
            }

            /// The edit that turns one into the other, and touches nothing else.
            pub(in crate::links) fn between(from: &Controls, to: Controls) -> Self {
                Self { $($field: (from.$field != to.$field).then_some(to.$field),)* }
            }
        }
    };
}

controls_edit! {
    starts_at: Option<Time>,
    expires_at: Option<Time>,
    max_clicks: Option<i64>,
    fallback: Option<Destination>,
    falls_back_if_broken: bool,
    password: Option<Password>,
    confirm: Option<bool>,
    status: RedirectStatus,
    drops_query: bool,
    rules: Vec<Rule>,
    split: Vec<Share>,
    social: Option<SocialCard>,
}
