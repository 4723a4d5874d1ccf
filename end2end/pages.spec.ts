// Opens every page at phone and desktop width, in light and dark. Screenshots go to test-results.

import { AxeBuilder } from "@axe-core/playwright";
import { expect, type Page } from "@playwright/test";
import { click, type Pith, shorten, test } from "./rig";

const LINKS = [
  { url: "mailto:team@example.com" },
  { url: "https://spam.example/win", title: "You have won", alias: "prize" },
  { url: "https://münchen.example/stadtplan", title: "مرحبا بكم في المدينة: دليل الزوار", alias: "봄세일" },
  {
    url: `https://example.com/${"long/".repeat(80)}`,
    title: "A very long title ".repeat(25),
    alias: "w".repeat(128),
  },
  {
    url: "https://example.com/sale?utm_source=poster",
    title: "Spring sale",
    alias: "sale",
    tags: ["print", "spring"],
  },
];

/** Every link has a title or no page, so nothing is fetched. */
async function furnish(pith: Pith) {
  pith.run("user", "add", "ana@example.com");
  const headers = {
    authorization: `Bearer ${pith.run("key", "add", "admin@example.com", "--scope", "admin")}`,
  };
  for (const [path, body] of Object.entries({
    "links/bulk": { links: LINKS },
    "admin/blocked-domains": { domain: "spam.example" },
    "admin/words": { word: "prize", kind: "blocked" },
  })) {
    const response = await fetch(`${pith.url}/api/v1/${path}`, {
      method: "POST",
      headers,
      body: JSON.stringify(body),
    });
    expect(response.ok).toBe(true);
  }
  for (let n = 1; n < 40; n++) {
    const address = n % 9 ? `sale?qr=${n % 2}&utm_campaign=${"spring".repeat((n % 3) * 8)}` : "w".repeat(128);
    const country = ["SE", "BR", "SG", "SE"][n % 4] ?? "";
    await click(pith, address, { "x-country": country, referer: `https://news${n % 12}.example/` });
  }
}

async function inspect(page: Page, name: string) {
  await page.waitForLoadState();
  await page.screenshot({ path: test.info().outputPath(`${name}.png`), fullPage: true, caret: "initial" });
  const { violations } = await new AxeBuilder({ page }).options({ preload: false }).setLegacyMode().analyze();
  const found = violations.flatMap(({ id, nodes }) => nodes.map(({ html }) => `${id}: ${html}`));
  expect.soft(found, name).toEqual([]);
  const overflow = await page.evaluate(() => document.documentElement.scrollWidth - innerWidth);
  expect.soft(overflow, `${name} fits the width`).toBeLessThanOrEqual(0);
}

for (const [width, colorScheme] of [
  [360, "dark"],
  [1280, "light"],
] as const) {
  test.describe(`${width} ${colorScheme}`, () => {
    test.use({ viewport: { width, height: 800 }, colorScheme });

    test("set-up", async ({ page, pith }) => {
      await page.goto(pith.setUpLink);
      await inspect(page, "set-up");
    });

    test("pages", async ({ admin: page, pith, site }) => {
      test.slow();
      const visit = async (path: string, name: string) => {
        await page.goto(pith.url + path);
        await inspect(page, name);
      };
      const press = (name: string) =>
        Promise.all([page.waitForEvent("load"), page.getByRole("button", { name }).click()]);

      await inspect(page, "empty");
      await furnish(pith);
      await shorten(page, "hello world", "sale");
      await inspect(page, "refused");
      await shorten(page, site.url, "menu");
      await page.getByLabel("Select sale").check();
      await inspect(page, "made");
      await page.getByRole("link", { name: "Spring sale" }).click();
      await expect(page.locator("#recent")).toBeVisible();
      await inspect(page, "link");
      const linkPage = page.url();
      await visit("/app/stats?tag=print&country=SE&tz=Nowhere", "stats-refused");
      await press("Make a public address");
      await page.goto(await page.locator(".secret code").innerText());
      await inspect(page, "stats-public");
      await visit("/app/stats?period=24h", "stats");
      await page.goto(linkPage);
      await press("Delete");
      await inspect(page, "link-deleted");

      for (const path of ["account", "account/sessions", "account/keys"])
        await visit(`/app/${path}`, path.replace("/", "-"));
      await press("Create key");
      await inspect(page, "account-new-key");
      for (const path of ["links", "words/conflicts", "domains", "sign-up"]) {
        await visit(`/app/admin/${path}`, `admin-${path.replace("/", "-")}`);
      }
      await page.getByLabel("By invitation").check();
      await press("Save");
      await press("Make an invitation link");
      await inspect(page, "admin-invitation");
      await page.goto(await page.locator(".secret code").innerText());
      await inspect(page, "sign-up");
      await visit("/app/admin/words?try=login&q=si", "admin-words");
      await visit("/app/admin/users", "admin-users");
      await press("Reset link: ana@example.com");
      await page.goto(await page.locator(".secret code").innerText());
      await inspect(page, "reset");

      await visit("/app/sign-in", "sign-in");
      await visit("/app/nothing", "error");
      await visit("/api/docs", "api-docs");
      await visit("/봄세일+", "visitor-preview");
      await visit("/sale", "visitor-gone");
      await visit("/nothing", "visitor-unknown");
    });
  });
}
