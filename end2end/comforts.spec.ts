import { expect } from "@playwright/test";
import { api, click, enter, hydrated, shorten, test } from "./rig";

test("a title appears without a reload", async ({ admin: page, site }) => {
  await shorten(page, `${site.url}/slow`);
  await hydrated(page);
  await page.getByLabel("Alias").fill("still-here");
  await expect(page.locator(".link .title")).toHaveText("127.0.0.1");
  site.release();
  await expect(page.locator(".link .title")).toHaveText("Fish & Chips");
  await expect(page.getByLabel("Alias")).toHaveValue("still-here");
});

test("fields give their verdict before the form is sent", async ({ admin: page, site }) => {
  await shorten(page, site.url, "taken");
  await hydrated(page);
  const destination = page.getByLabel("Destination", { exact: true });
  const alias = page.getByLabel("Alias");
  await destination.fill("hello world");
  for (const [typed, verdict] of [
    ["TAKEN", /is taken/],
    ["login", /is reserved/],
    ["a?b", /can’t contain “\?”/],
    ["fresh", /is free/],
  ] as const) {
    await alias.fill(typed);
    await expect(alias).toHaveAccessibleDescription(verdict);
  }
  await expect(destination).toHaveAccessibleDescription(/isn’t a web address/);
});

test("a link that forwards paths shows an example as it is typed", async ({ admin: page, pith, site }) => {
  await hydrated(page);
  await page.getByText("More options").click();
  await page.getByLabel("Pass on what visitors add").check();
  await page.getByLabel("Destination", { exact: true }).fill(`${site.url}/browse/{1}`);
  await page.getByLabel("Alias").fill("jira");
  await expect(page.getByText(`/jira/123 leads to ${site.url}/browse/123`)).toBeVisible();
  await page.getByRole("button", { name: "Shorten" }).click();
  await page.getByRole("link", { name: "Edit" }).click();
  await expect(page.getByLabel("Destination", { exact: true })).toHaveValue(`${site.url}/browse/{1}`);
  await page.goto(`${pith.url}/jira/OPS-7`);
  await expect(page).toHaveURL(`${site.url}/browse/OPS-7`);
});

test("copying works on plain HTTP, and a paste starts a new link", async ({ admin: page, pith, site }) => {
  await page.goto(pith.url.replace("127.0.0.1", "pith.test"));
  await enter(page, "admin@example.com");
  await shorten(page, site.url, "sale");
  await hydrated(page);
  expect(await page.evaluate(() => isSecureContext)).toBe(false);
  await page.getByRole("listitem").getByRole("button", { name: "Copy" }).click();
  await expect(page.getByRole("button", { name: "Copied" })).toBeVisible();
  await page.keyboard.press("ControlOrMeta+v");
  await expect(page.getByLabel("Destination", { exact: true })).toHaveValue(`${pith.url}/sale`);
});

test("shortcuts reach search and a new link, but not while typing", async ({ admin: page, pith, site }) => {
  const call = api(pith);
  for (let made = 0; made < 4; made++) await call("POST", "links", { url: site.url });
  await shorten(page, site.url);
  await expect(page.getByRole("listitem")).toHaveCount(5);
  await expect(page.getByRole("searchbox"), "a short list has no search").toHaveCount(0);
  await shorten(page, site.url);
  await hydrated(page);
  await page.keyboard.press("/");
  await page.keyboard.type("c/");
  await expect(page.getByRole("searchbox")).toHaveValue("c/");
  await page.locator(".switcher summary").click();
  await page.getByRole("link", { name: "Account" }).click();
  await expect(page).toHaveTitle("Profile · Pith");
  await hydrated(page);
  await page.keyboard.press("c");
  await expect(page.getByLabel("Destination", { exact: true })).toBeFocused();
});

test("times are in the viewer's zone", async ({ admin: page, pith }) => {
  await page.goto(`${pith.url}/app/account/sessions`);
  const time = page.locator("time").first();
  const moment = new Date((await time.getAttribute("datetime")) ?? "");
  await expect(time).toContainText(
    moment.toLocaleTimeString("en-GB", { timeZone: "Asia/Kolkata", timeStyle: "short" }),
  );
});

test.describe("under a path", () => {
  test.use({ basePath: "/s" });

  test("scripts ask and lead under it", async ({ admin: page, pith, site, context }) => {
    await hydrated(page);
    await page.getByLabel("Alias").fill("login");
    await expect(page.getByLabel("Alias")).toHaveAccessibleDescription(/is reserved/);
    await shorten(page, site.url, "sale");
    await page.getByRole("link", { name: "Statistics" }).first().click();
    await hydrated(page);
    await click(pith, "sale");
    await expect(page.getByRole("link", { name: "Mobile" })).toBeVisible();
    await page.keyboard.press("c");
    await expect(page).toHaveURL(`${pith.url}/#url`);
    expect(new Set((await context.cookies()).map((cookie) => cookie.path))).toEqual(new Set(["/s"]));
  });
});
