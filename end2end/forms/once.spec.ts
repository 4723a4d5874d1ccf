// Finds every form by following links, double-clicks it on a slow line, and reloads the result.
import { cpSync, mkdtempSync, readFileSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { expect, type Locator, type Page } from "@playwright/test";
import { TOTP } from "otpauth";
import { PASSWORD, serve, test } from "../rig";
import { furnish, type Person, SETTINGS, sql } from "./furnish";
import { SlowLine } from "./slow-line";

/** The suite checks that table against the router, so no form is missing from it. */
const ROUTES = readFileSync(join(import.meta.dirname, "../../server/tests/suite/access/routes.rs"), "utf8");
const FORMS = [...ROUTES.matchAll(/"POST (\/app\/(?!fn\/|open\?)[^"]+)"/g)].map(([, route]) => route ?? "");
/**
 * These need shards, an identity provider, a name server, a certificate authority, another main domain or a
 * fault of the server's.
 */
const LEFT_OUT = /\/regions|\/(dis)?connect$|\/(verify|certificate)$|short-domains\/forget|dismiss-warnings/;
/** What changes by itself, or with any request. */
const VOLATILE = /\|(session|form_receipt|job|node|throttle|delivery|webhook|journal\w*|url_search\w*)$/;

/** What to type in a field, for any form or for the one whose path ends so. */
const TYPED: Record<string, string> = {
  url: "https://typed.example/",
  alias: "typed",
  name: "Typed",
  email: "typed@example.com",
  password: "quiet harbour maple drum",
  current_password: PASSWORD,
  host: "typed.example",
  domains: "typed.example",
  words: "typed",
  link: "offer",
  query: "typed",
  tags: "typed",
  from: "plain.example",
  to: "typed.example",
  "rules from": "",
  "fetch from": "",
  key: "typed",
  "sign-in email": "bo@example.com",
  "sign-in password": PASSWORD,
  "delete name": "Print",
  "handover email": "admin@example.com",
};

interface Found {
  person: Person;
  page: string;
  action: string;
}

function routeOf(action: string) {
  const path = action.split("?")[0] ?? "";
  const fits = (route: string) => new RegExp(`^${route.replace(/\{\w+\}/g, "[^/]+")}$`).test(path);
  return FORMS.find((route) => route === path) ?? FORMS.find(fits) ?? path;
}

async function search(page: Page, url: string, people: Person[]) {
  const found = new Map<string, Found>();
  for (const person of people) {
    await page.context().clearCookies();
    await page.context().addCookies(person.cookies);
    const queue = [...person.pages];
    const shapeOf = (path: string) => path.replace(/[?#].*/, "").replace(/\d+/g, "1");
    for (const path of queue) {
      const answer = await page.request.get(url + path);
      const html = answer.headers()["content-type"]?.startsWith("text/html") ? await answer.text() : "";
      for (const [, action = ""] of html.matchAll(/<form method="post" action="([^"?]+)/g)) {
        if (!found.has(routeOf(action))) found.set(routeOf(action), { person, page: path, action });
      }
      for (const [, link = ""] of html.matchAll(/href="(\/app\/(?!assets)[^"]*)"/g)) {
        const isNew = !queue.some((other) => shapeOf(other) === shapeOf(link));
        if (isNew && (person === people[0] || !person.cookies.length))
          queue.push(link.replaceAll("&amp;", "&"));
      }
    }
  }
  return [...found].filter(([route]) => !LEFT_OUT.test(route));
}

async function fillIn(form: Locator, action: string, typed: Record<string, string>) {
  const verb = action.split("/").pop();
  const fields = form.locator("input:not([type=hidden], [type=radio], [type=color]), textarea");
  await form.evaluate((it) => {
    for (let fold = it.closest("details"); fold; fold = fold.parentElement?.closest("details") ?? null)
      fold.open = true;
  });
  for (const field of await fields.filter({ visible: true }).all()) {
    const name = (await field.getAttribute("name")) ?? "";
    const value = typed[`${verb} ${name}`] ?? typed[name];
    if (name === "file")
      await field.setInputFiles({ name, mimeType: "text/plain", buffer: Buffer.from("https://a.example/") });
    else if (name === "sure" || name === "every") await field.check();
    else if (value) await field.fill(value);
  }
  if (verb === "bulk") await form.getByLabel("Tags to add").fill("typed");
}

/** Sends a form twice and reloads, and then does the same to any question that it asks. */
async function press(page: Page, line: SlowLine, form: Locator, route: string): Promise<string[]> {
  const button = form.locator("button:not([type=button])").filter({ visible: true }).first();
  await button.scrollIntoViewIfNeeded();
  const { x = 0, y = 0 } = (await button.boundingBox()) ?? {};
  // Playwright's own clicks would wait for the first one's page.
  const browser = await page.context().newCDPSession(page);
  const click = () => {
    for (const type of ["mousePressed", "mouseReleased"] as const) {
      browser
        .send("Input.dispatchMouseEvent", { type, x: x + 8, y: y + 8, button: "left", clickCount: 1 })
        .catch(() => {});
    }
  };
  line.sends = [];
  const isDownload = route.endsWith("/sharex");
  const arrived = isDownload ? page.waitForEvent("download") : page.waitForEvent("load", { timeout: 15_000 });
  click();
  await new Promise((resolve) => setTimeout(resolve, 140));
  click();
  await arrived;
  await expect.poll(() => line.sends.length, route).toBeGreaterThan(1);
  const complaints = () => page.locator(".banner.bad[role=alert], form .note.bad").allInnerTexts();
  expect.soft(await complaints(), route).toEqual([]);
  // A notice is shown once, so a reload would take its button away.
  if (!route.endsWith("/trash")) await page.reload();
  await line.turn;

  const [first, ...repeats] = line.sends;
  expect.soft(first?.status, route).toBeLessThan(400);
  for (const repeat of repeats) expect.soft(repeat, route).toEqual(first);
  const asking = route.endsWith("/preview") ? "form[action^='/app/admin/domains']" : "form.question";
  // Only deleting one link offers this undo.
  const next = page.locator(route.endsWith("/trash") ? "form[action^='/app/links/untrash']" : asking).first();
  if (!(await next.count())) return [route];
  return [route, ...(await press(page, line, next, routeOf((await next.getAttribute("action")) ?? "")))];
}

test("every form acts once, through a double click and a reload", async ({ page, site }) => {
  test.setTimeout(900_000);
  page.setDefaultTimeout(15_000);
  const root = mkdtempSync(join(tmpdir(), "pith-"));
  const furnished = join(root, "furnished");
  const folder = join(root, "copy");
  const listUrl = `${site.url}/list`;
  const line = new SlowLine(async () => {
    const busy = `SELECT count(*) FROM job WHERE node IS NOT NULL OR run_at <= ${Date.now()}`;
    await expect.poll(() => sql(folder, busy), { intervals: [50] }).toBe("0");
    return sql(folder, ".sha3sum %")
      .split("\n")
      .filter((table) => !VOLATILE.test(table));
  });
  await line.open();
  let pith = await serve(folder, SETTINGS);
  const pressed = new Set<string>();
  const tryOut = async ({ person, page: path, action }: Found) => {
    line.target = pith.url;
    await page.context().clearCookies();
    // With the zone known, no page loads itself again.
    await page.context().addCookies([...person.cookies, { name: "pith_zone", value: "UTC", url: line.url }]);
    await page.goto(line.url + path);
    const form = page.locator(`form[method=post]:is([action="${action}"], [action^="${action}?"])`).first();
    const offered = await form.locator("[name=secret]").evaluateAll((all) => all[0]?.getAttribute("value"));
    const code = new TOTP({ secret: offered ?? person.secret }).generate({ timestamp: Date.now() + 30_000 });
    await fillIn(form, action, {
      ...TYPED,
      code,
      "subscribe url": `${listUrl}other`,
      "webhooks url": listUrl,
      "fetch url": site.url,
    });
    for (const route of await press(page, line, form, routeOf(action))) pressed.add(route);
    await page.goto("about:blank");
  };
  const restartFrom = async (source: string) => {
    rmSync(folder, { recursive: true });
    cpSync(source, folder, { recursive: true });
    pith = await serve(folder, SETTINGS, false);
  };

  try {
    const setUp = {
      person: { cookies: [], pages: [] },
      page: pith.setUpLink.slice(pith.url.length),
      action: "/app/setup",
    };
    await tryOut(setUp);
    await pith.stop();
    pith = await serve(furnished, SETTINGS);
    const people = await furnish(pith, furnished, listUrl);
    await pith.stop();
    await restartFrom(furnished);
    for (const [route, found] of await search(page, pith.url, people)) {
      await test.step(route, () => tryOut(found));
      await pith.stop();
      await restartFrom(furnished);
    }
    expect(FORMS.filter((route) => !pressed.has(route) && !LEFT_OUT.test(route))).toEqual([]);
  } finally {
    await pith.stop();
    line.close();
    rmSync(root, { recursive: true });
  }
});
