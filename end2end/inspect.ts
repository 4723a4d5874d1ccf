// Looks a page over for accessibility and fit, and leaves a screenshot in test-results.

import { AxeBuilder } from "@axe-core/playwright";
import { expect, type Page, test } from "@playwright/test";

export const LOOKS = [
  [360, "dark"],
  [1280, "light"],
] as const;

export async function inspect(page: Page, name: string) {
  await page.waitForLoadState();
  await page.screenshot({ path: test.info().outputPath(`${name}.png`), fullPage: true, caret: "initial" });
  const { violations } = await new AxeBuilder({ page }).options({ preload: false }).setLegacyMode().analyze();
  const found = violations.flatMap(({ id, nodes }) => nodes.map(({ html }) => `${id}: ${html}`));
  expect.soft(found, name).toEqual([]);
  const overflow = await page.evaluate(() => document.documentElement.scrollWidth - innerWidth);
  expect.soft(overflow, `${name} fits the width`).toBeLessThanOrEqual(0);
}
