//! The authorization code flow, with discovery, PKCE and a nonce.

use base64::prelude::{BASE64_URL_SAFE_NO_PAD, Engine};
use openidconnect::core::{
    CoreAuthenticationFlow, CoreClient, CoreClientAuthMethod, CoreGenderClaim, CoreProviderMetadata,
};
use openidconnect::{
    AdditionalClaims, AuthType, AuthorizationCode, ClientId, ClientSecret, CsrfToken, DiscoveryError,
    EndpointMaybeSet, EndpointNotSet, EndpointSet, HttpRequest, HttpResponse, IssuerUrl, Nonce,
    OAuth2TokenResponse, PkceCodeChallenge, PkceCodeVerifier, RedirectUrl, Scope, TokenResponse,
    UserInfoClaims,
};
use reqwest::redirect::Policy;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::storage::Store;
use crate::{Error, Result, outgoing};

const NO_KEYS: &str = "it publishes no signing keys, so its operator must give this client one";

pub struct Provider {
    pub(super) name: String,
    /// Whoever it signs in may make an account, whatever the policy on sign-up.
    pub(super) admits_anyone: bool,
    issuer: IssuerUrl,
    client_id: ClientId,
    client_secret: Option<ClientSecret>,
}

/// What ties the provider's answer to our question.
#[derive(Serialize, Deserialize)]
pub(super) struct Challenge {
    nonce: Nonce,
    verifier: PkceCodeVerifier,
}

pub(super) struct Person {
    pub issuer: String,
    pub subject: String,
    /// With whether the provider has verified it, if it says. It is an error if it couldn't be asked for,
    /// which matters only for someone whom we don't know yet.
    pub email: Result<Option<(String, Option<bool>)>>,
    pub groups: Vec<String>,
}

/// The claims that no standard has.
#[derive(Debug, Default, Serialize, Deserialize)]
#[serde(default)]
struct OtherClaims {
    groups: Value,
    xms_edov: Value,
}

impl AdditionalClaims for OtherClaims {}

impl OtherClaims {
    fn of(checked_token: &str) -> Self {
        let json = checked_token.split('.').nth(1).and_then(|part| BASE64_URL_SAFE_NO_PAD.decode(part).ok());
        json.and_then(|json| serde_json::from_slice(&json).ok()).unwrap_or_default()
    }

    /// Microsoft never sends `email_verified`. This says that the tenant owns the address's domain.
    fn has_verified_domain(&self) -> bool {
        self.xms_edov == true || self.xms_edov == "1"
    }

    /// Some providers give a lone group with no list around it.
    fn groups(&self) -> Vec<String> {
        let all = self.groups.as_array().map_or(std::slice::from_ref(&self.groups), Vec::as_slice);
        all.iter().filter_map(|group| Some(group.as_str()?.into())).collect()
    }
}

pub(super) struct Client<'a> {
    provider: &'a Provider,
    http: reqwest::Client,
    /// Others would refuse to be asked for it.
    has_groups_scope: bool,
    inner: CoreClient<
        EndpointSet,
        EndpointNotSet,
        EndpointNotSet,
        EndpointNotSet,
        EndpointMaybeSet,
        EndpointMaybeSet,
    >,
}

impl Challenge {
    pub fn new() -> Self {
        Self { nonce: Nonce::new_random(), verifier: PkceCodeChallenge::new_random_sha256().1 }
    }
}

impl Provider {
    pub fn new(
        issuer: &str,
        client_id: &str,
        secret: Option<String>,
        name: Option<String>,
        admits_anyone: bool,
    ) -> Result<Self> {
        let issuer =
            IssuerUrl::new(issuer.trim().trim_end_matches("/.well-known/openid-configuration").into());
        let issuer =
            issuer.map_err(|_| Error::refused("PITH_OIDC_ISSUER should be like https://id.example.com"))?;
        Ok(Self {
            name: name.unwrap_or_else(|| issuer.url().host_str().unwrap_or_default().into()),
            admits_anyone,
            issuer,
            client_id: ClientId::new(client_id.into()),
            client_secret: secret.map(ClientSecret::new),
        })
    }

    pub(super) fn issuer(&self) -> &str {
        self.issuer.as_str()
    }

    /// Asks each time, so that new keys are known at once and a provider that is away never holds up a start.
    pub(super) async fn discover(&self, store: &Store) -> Result<Client<'_>> {
        let http =
            outgoing::plain_client().redirect(Policy::none()).build().map_err(|error| self.failed(&error))?;
        let found = CoreProviderMetadata::discover_async(self.issuer.clone(), &sender(&http)).await;
        let found = match found {
            Ok(found) if !found.jwks().keys().is_empty() => found,
            Ok(_) => return Err(self.refusal(NO_KEYS)),
            Err(DiscoveryError::Parse(error))
                if ["`keys`", "`jwks_uri`"].iter().any(|it| error.to_string().contains(it)) =>
            {
                return Err(self.refusal(NO_KEYS));
            }
            Err(error) => return Err(self.failed(&error)),
        };
        let methods = found.token_endpoint_auth_methods_supported();
        let takes_basic = methods.is_none_or(|all| all.contains(&CoreClientAuthMethod::ClientSecretBasic));
        let has_groups_scope =
            found.scopes_supported().is_some_and(|all| all.iter().any(|it| it.as_str() == "groups"));
        let back = RedirectUrl::new(format!("{}/app/oidc/callback", store.link_settings().base_url));
        let inner =
            CoreClient::from_provider_metadata(found, self.client_id.clone(), self.client_secret.clone())
                .set_auth_type(if takes_basic { AuthType::BasicAuth } else { AuthType::RequestBody })
                .set_redirect_uri(back.map_err(|error| self.failed(&error))?);
        Ok(Client { provider: self, http, has_groups_scope, inner })
    }

    /// For a cause that is safe to show.
    pub(super) fn refusal(&self, cause: &str) -> Error {
        tracing::warn!(cause, "signing in through the provider failed");
        Error::refused(format!("{} didn’t sign you in: {cause}.", self.name))
    }

    fn failed(&self, error: &dyn std::error::Error) -> Error {
        let causes: Vec<_> =
            std::iter::successors(Some(error), |error| error.source()).map(ToString::to_string).collect();
        tracing::warn!(cause = ?causes.join(": "), "signing in through the provider failed");
        Error::refused(format!(
            "Signing in through {} didn’t work. Try again, or ask the operator to look in the log.",
            self.name
        ))
    }
}

impl Client<'_> {
    pub fn sign_in_url(&self, state: &str, challenge: &Challenge, wants_groups: bool) -> String {
        let state = CsrfToken::new(state.into());
        let nonce = challenge.nonce.clone();
        let request = self.inner.authorize_url(CoreAuthenticationFlow::AuthorizationCode, || state, || nonce);
        let pkce = PkceCodeChallenge::from_code_verifier_sha256(&challenge.verifier);
        let scopes = ["email"].into_iter().chain((wants_groups && self.has_groups_scope).then_some("groups"));
        request.add_scopes(scopes.map(|name| Scope::new(name.into()))).set_pkce_challenge(pkce).url().0.into()
    }

    /// Checks the ID token's signature, issuer, audience, expiry and nonce.
    pub async fn redeem(&self, code: &str, challenge: Challenge, wants_groups: bool) -> Result<Person> {
        let provider = self.provider;
        let send = sender(&self.http);
        let request = self
            .inner
            .exchange_code(AuthorizationCode::new(code.into()))
            .map_err(|error| provider.failed(&error))?;
        let tokens = request.set_pkce_verifier(challenge.verifier).request_async(&send).await;
        let tokens = tokens.map_err(|error| provider.failed(&error))?;
        let id_token =
            tokens.id_token().ok_or_else(|| provider.failed(&Error::refused("it sent no ID token")))?;
        // Some providers, such as Zitadel, name a second audience. The token must then have been issued to
        // us.
        let verifier = self.inner.id_token_verifier().set_other_audience_verifier_fn(|_| true);
        let claims = id_token.claims(&verifier, &challenge.nonce).map_err(|error| provider.failed(&error))?;
        if claims.audiences().len() > 1 && claims.authorized_party() != Some(self.inner.client_id()) {
            return Err(provider.failed(&Error::refused("its ID token was issued to another client")));
        }

        let others = OtherClaims::of(&id_token.to_string());
        let mut groups = others.groups();
        let is_verified = claims.email_verified().or(others.has_verified_domain().then_some(true));
        let mut email = Ok(claims.email().map(|email| (email.to_string(), is_verified)));
        // The specification lets a provider keep these for its user-info endpoint.
        let lacks_email = !matches!(email, Ok(Some((_, Some(_)))));
        if (lacks_email || (wants_groups && groups.is_empty()))
            && let Ok(request) =
                self.inner.user_info(tokens.access_token().clone(), Some(claims.subject().clone()))
        {
            match request.request_async(&send).await {
                Ok::<UserInfoClaims<OtherClaims, CoreGenderClaim>, _>(info) => {
                    if let Some(address) = info.email().filter(|_| lacks_email) {
                        email = Ok(Some((address.to_string(), info.email_verified())));
                    }
                    groups.extend(info.additional_claims().groups());
                }
                Err(error) if lacks_email => email = Err(provider.failed(&error)),
                Err(error) => tracing::warn!(%error, "the provider didn't give someone's groups"),
            }
        }
        Ok(Person { issuer: provider.issuer().into(), subject: claims.subject().to_string(), email, groups })
    }
}

type Sending = futures_util::future::BoxFuture<'static, reqwest::Result<HttpResponse>>;

fn sender(http: &reqwest::Client) -> impl Fn(HttpRequest) -> Sending + use<> {
    let http = http.clone();
    move |request| {
        let http = http.clone();
        Box::pin(async move {
            let response = http.execute(request.try_into()?).await?;
            let mut answer = HttpResponse::default();
            *answer.status_mut() = response.status();
            *answer.headers_mut() = response.headers().clone();
            *answer.body_mut() = response.bytes().await?.into();
            Ok(answer)
        })
    }
}
