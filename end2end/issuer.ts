// A real OpenID Connect provider, which insists on PKCE.

import { generateKeyPairSync, sign } from "node:crypto";
import { once } from "node:events";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import Provider from "oidc-provider";
import { test as base, type Pith } from "./rig";

export interface Issuer {
  url: string;
  /** Whoever is at the keyboard, as `subject email verified groups`. */
  person: string;
  /** Changes what Pith asked for, on its way to the provider. */
  tamper?: (query: URLSearchParams) => void;
  /** Claims that replace those of the ID token, which is then signed again. */
  claims?: object;
  /** A path of the provider's that fails, or answers with this instead. */
  fault?: { path: string; body?: object };
  /** While this is set, the address that the browser would come back to is kept here instead. */
  kept?: string[];
  serve(pith: Pith): void;
}

export const test = base.extend<{ issuer: Issuer; isWelcoming: boolean }>({
  isWelcoming: [false, { option: true }],

  // biome-ignore lint/correctness/noEmptyPattern: Playwright reads a fixture's needs from this pattern
  issuer: async ({}, use) => {
    const server = createServer();
    await once(server.listen(0, "127.0.0.1"), "listening");
    // Another host than Pith's, so that coming back is a visit from another site.
    const url = `http://localhost:${(server.address() as AddressInfo).port}`;
    const issuer: Issuer = { url, person: "", serve: (pith) => server.on("request", handler(issuer, pith)) };
    await use(issuer);
    server.close().closeAllConnections();
  },

  settings: async ({ issuer, isWelcoming }, use) =>
    use({
      PITH_OIDC_ISSUER: issuer.url,
      PITH_OIDC_CLIENT_ID: "pith",
      PITH_OIDC_CLIENT_SECRET: "s3cret/+",
      PITH_OIDC_NAME: "Acme ID",
      PITH_OIDC_SIGN_UP: String(isWelcoming),
    }),
});

const { privateKey } = generateKeyPairSync("rsa", { modulusLength: 2048 });

function withClaims(token: string, claims: object) {
  const [header, payload = ""] = token.split(".");
  const changed = { ...JSON.parse(Buffer.from(payload, "base64url").toString()), ...claims };
  const signed = `${header}.${Buffer.from(JSON.stringify(changed)).toString("base64url")}`;
  return `${signed}.${sign("sha256", Buffer.from(signed), privateKey).toString("base64url")}`;
}

function handler(issuer: Issuer, pith: Pith) {
  const provider = new Provider(issuer.url, {
    clients: [
      { client_id: "pith", client_secret: "s3cret/+", redirect_uris: [`${pith.url}/app/oidc/callback`] },
    ],
    claims: { openid: ["sub"], email: ["email", "email_verified"], groups: ["groups"] },
    features: { devInteractions: { enabled: false } },
    jwks: { keys: [privateKey.export({ format: "jwk" })] },
    pkce: { required: () => true },
    ttl: { AccessToken: 60, Grant: 60, IdToken: 60, Interaction: 60, Session: 60 },
    findAccount: (_, sub) => {
      const [, email, verified, ...groups] = issuer.person.split(" ");
      return {
        accountId: sub,
        claims: () => ({
          sub,
          email,
          groups,
          email_verified: verified ? verified === "verified" : undefined,
        }),
      };
    },
  });
  provider.use(async (context, next) => {
    if (context.path === "/favicon.ico") {
      context.status = 204;
      return;
    }
    if (context.path === issuer.fault?.path) {
      context.status = issuer.fault.body ? 200 : 500;
      context.body = issuer.fault.body ?? "Out of order";
      return;
    }
    if (context.path === "/auth" && issuer.tamper) {
      const query = new URLSearchParams(context.querystring);
      issuer.tamper(query);
      context.querystring = query.toString();
    }
    if (context.path.startsWith("/interaction/")) {
      const accountId = issuer.person.split(" ")[0] ?? "";
      const grant = new provider.Grant({ accountId, clientId: "pith" });
      grant.addOIDCScope("openid email groups");
      const result = { login: { accountId }, consent: { grantId: await grant.save() } };
      return context.redirect(await provider.interactionResult(context.req, context.res, result));
    }
    await next();
    if (context.path === "/token" && issuer.claims) {
      const tokens = context.body as { id_token: string };
      tokens.id_token = withClaims(tokens.id_token, issuer.claims);
    }
    if (issuer.kept && context.response.get("location")?.startsWith(pith.url)) {
      issuer.kept.push(context.response.get("location"));
      context.status = 200;
    }
  });
  return provider.callback();
}
