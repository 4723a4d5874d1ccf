//! The authorization code flow, with discovery, PKCE and a nonce.

use openidconnect::core::{
    CoreAuthenticationFlow, CoreClient, CoreClientAuthMethod, CoreProviderMetadata, CoreUserInfoClaims,
};
use openidconnect::{
    AuthType, AuthorizationCode, ClientId, ClientSecret, CsrfToken, HttpRequest, HttpResponse,
};
use openidconnect::{EndpointMaybeSet, EndpointNotSet, EndpointSet, IssuerUrl, Nonce, OAuth2TokenResponse};
use openidconnect::{PkceCodeChallenge, PkceCodeVerifier, RedirectUrl, Scope, TokenResponse};
use reqwest::redirect::Policy;
use serde::{Deserialize, Serialize};

use crate::{Error, Pith, Result, outgoing};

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
    pub verified_email: Option<String>,
}

pub(super) struct Client<'a> {
    provider: &'a Provider,
    http: reqwest::Client,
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
    pub(super) async fn discover(&self, pith: &Pith) -> Result<Client<'_>> {
        let http =
            outgoing::plain_client().redirect(Policy::none()).build().map_err(|error| self.failed(&error))?;
        let found = CoreProviderMetadata::discover_async(self.issuer.clone(), &sender(&http)).await;
        let found = found.map_err(|error| self.failed(&error))?;
        let methods = found.token_endpoint_auth_methods_supported();
        let takes_basic = methods.is_none_or(|all| all.contains(&CoreClientAuthMethod::ClientSecretBasic));
        let back = RedirectUrl::new(format!("{}/app/oidc/callback", pith.link_settings().base_url));
        let inner =
            CoreClient::from_provider_metadata(found, self.client_id.clone(), self.client_secret.clone())
                .set_auth_type(if takes_basic { AuthType::BasicAuth } else { AuthType::RequestBody })
                .set_redirect_uri(back.map_err(|error| self.failed(&error))?);
        Ok(Client { provider: self, http, inner })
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
    pub fn sign_in_url(&self, state: &str, challenge: &Challenge) -> String {
        let (state, nonce) = (CsrfToken::new(state.into()), challenge.nonce.clone());
        let request = self.inner.authorize_url(CoreAuthenticationFlow::AuthorizationCode, || state, || nonce);
        let pkce = PkceCodeChallenge::from_code_verifier_sha256(&challenge.verifier);
        request.add_scope(Scope::new("email".into())).set_pkce_challenge(pkce).url().0.into()
    }

    /// Checks the ID token's signature, issuer, audience, expiry and nonce.
    pub async fn redeem(&self, code: &str, challenge: Challenge) -> Result<Person> {
        let (provider, send) = (self.provider, sender(&self.http));
        let request = self
            .inner
            .exchange_code(AuthorizationCode::new(code.into()))
            .map_err(|error| provider.failed(&error))?;
        let tokens = request.set_pkce_verifier(challenge.verifier).request_async(&send).await;
        let tokens = tokens.map_err(|error| provider.failed(&error))?;
        let id_token =
            tokens.id_token().ok_or_else(|| provider.failed(&Error::refused("it sent no ID token")))?;
        // Some providers, such as Zitadel, name a second audience. The token must then have been issued to us.
        let verifier = self.inner.id_token_verifier().set_other_audience_verifier_fn(|_| true);
        let claims = id_token.claims(&verifier, &challenge.nonce).map_err(|error| provider.failed(&error))?;
        if claims.audiences().len() > 1 && claims.authorized_party() != Some(self.inner.client_id()) {
            return Err(provider.failed(&Error::refused("its ID token was issued to another client")));
        }

        let mut email = claims.email().cloned().zip(claims.email_verified());
        // The specification lets a provider keep these for its user-info endpoint.
        if email.is_none()
            && let Ok(request) =
                self.inner.user_info(tokens.access_token().clone(), Some(claims.subject().clone()))
        {
            let info: CoreUserInfoClaims =
                request.request_async(&send).await.map_err(|error| provider.failed(&error))?;
            email = info.email().cloned().zip(info.email_verified());
        }
        Ok(Person {
            issuer: provider.issuer().into(),
            subject: claims.subject().to_string(),
            verified_email: email.filter(|(_, is_verified)| *is_verified).map(|(email, _)| email.into()),
        })
    }
}

type Sending = futures_util::future::BoxFuture<'static, reqwest::Result<HttpResponse>>;

fn sender(http: &reqwest::Client) -> impl Fn(HttpRequest) -> Sending + use<> {
    let http = http.clone();
    move |request| {
        let http = http.clone();
        Box::pin(async move {
            let (response, mut answer) = (http.execute(request.try_into()?).await?, HttpResponse::default());
            (*answer.status_mut(), *answer.headers_mut()) = (response.status(), response.headers().clone());
            *answer.body_mut() = response.bytes().await?.into();
            Ok(answer)
        })
    }
}
