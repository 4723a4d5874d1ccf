//! What an address says of whose page it is, and whether that is a page for signing in.

use url::Url;

/// Words that sign-in, consent and challenge pages have in their host or path.
const WALLS: &str = "accounts adfs auth authenticate authorize authwall captcha challenge consent idp login \
    logon oauth oauth2 oidc saml saml2 signin sign-in sign_in sso";
/// Parameters of OAuth's and SAML's requests.
const SIGN_IN_PARAMETERS: [&str; 2] = ["client_id", "SAMLRequest"];

/// The name that someone has registered, by the Public Suffix List, or else the whole host.
pub(super) fn site_of(page: &str) -> String {
    let Ok(url) = Url::parse(page) else { return String::new() };
    let registered = url.domain().and_then(|name| psl::domain_str(name.trim_end_matches('.')));
    registered.or(url.host_str()).unwrap_or_default().into()
}

pub(super) fn looks_like_a_wall(url: &Url) -> bool {
    let labels = url.domain().unwrap_or_default().split('.');
    let mut words = labels.chain(url.path().split(['/', '.']));
    words.any(|word| WALLS.split(' ').any(|wall| wall.eq_ignore_ascii_case(word)))
        || url.query_pairs().any(|(name, _)| SIGN_IN_PARAMETERS.contains(&&*name))
}

#[cfg(test)]
mod tests {
    use super::site_of;

    #[test]
    fn a_site_is_what_one_owner_registers() {
        for (page, site) in [
            ("https://www.example.com./a", "example.com"),
            ("http://shop.example.co.uk:8080/", "example.co.uk"),
            ("https://ana.github.io/", "ana.github.io"),
            ("http://192.0.2.1/", "192.0.2.1"),
            ("http://intranet/", "intranet"),
        ] {
            assert_eq!(site_of(page), site);
        }
    }
}
