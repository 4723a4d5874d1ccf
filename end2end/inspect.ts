// Looks a page over for accessibility and fit, and leaves a screenshot in test-results.

import { AxeBuilder } from "@axe-core/playwright";
import { expect, type Page, test } from "@playwright/test";

const EVERY_LOOK = [
  [360, "dark"],
  [1440, "light"],
  [360, "light"],
  [1440, "dark"],
] as const;

/** Two are enough to check each width and each scheme. `EVERY_LOOK=1` gives screenshots of all four. */
export const LOOKS = EVERY_LOOK.slice(0, process.env.EVERY_LOOK ? 4 : 2);

export async function inspect(page: Page, name: string) {
  await page.waitForLoadState();
  await page.screenshot({ path: test.info().outputPath(`${name}.png`), fullPage: true, caret: "initial" });
  const { violations } = await new AxeBuilder({ page }).options({ preload: false }).setLegacyMode().analyze();
  const found = violations.flatMap(({ id, nodes }) => nodes.map(({ html }) => `${id}: ${html}`));
  expect.soft(found, name).toEqual([]);
  const overflow = await page.evaluate(() => document.documentElement.scrollWidth - innerWidth);
  expect.soft(overflow, `${name} fits the width`).toBeLessThanOrEqual(0);
}
