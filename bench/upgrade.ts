// The rows of visits that 0.1 stored become blocks, while the server answers redirects.

import { setTimeout as sleep } from "node:timers/promises";
import { DATABASES, get, startInstance } from "./instance";
import { report } from "./report";
import { residentBytes } from "./servers";
import { type Run, skewedVisits, wrk } from "./wrk";

const CLICKS = Number(process.env.BENCH_CLICKS ?? 10_000_000);
const DAYS = 80;

function rows(end: number): string {
  const at = `${end} - (${CLICKS} - n) * ${Math.floor((DAYS * 86_400_000) / CLICKS)}`;
  return `
    INSERT INTO visit_row (workspace_id, link_id, minute, at, is_bot, is_first, is_scan, country, city, referrer,
      device, browser, os, language, utm_source, utm_campaign, alias, destination)
    WITH RECURSIVE counter (n) AS (SELECT CAST(1 AS BIGINT) UNION ALL SELECT n + 1 FROM counter WHERE n < ${CLICKS})
    SELECT 1, n % 1000 * (n % 2) + 1, (${at}) / 60000, ${at}, false, n % 3 > 0, n % 7 = 0, 'C' || (n % 23),
      'Town ' || (n % 911), 'news' || (n % 293) || '.example', 'mobile', 'Chrome', 'Android', 'en', '', '', 'a', ''
    FROM counter;
    INSERT INTO setting VALUES ('last_visit', '${CLICKS}');`;
}

export async function upgrade() {
  for (const database of DATABASES) {
    const pith = await startInstance(1_000, database);
    pith.sql(`UPDATE job SET run_at = run_at + 86400000; ${rows(Date.now() - 60_000)} ANALYZE;`);
    // That took long enough for the server to close our connection, which we must get to hear of.
    await sleep(500);
    const source = skewedVisits(pith.sql("SELECT code FROM url").flat());
    const visit = () => wrk(pith, { source, seconds: 3, connections: 22, status: 302, pauseMs: 10 });
    const figures = async () => {
      const { clicks, visitors, scans, cities } = JSON.parse(
        await get(pith, "/api/v1/stats?period=90d&country=C7"),
      );
      return JSON.stringify([clicks, visitors, scans, cities]);
    };
    const before = await figures();

    const began = performance.now();
    const task = `'{"task":"convert_visits"}'`;
    pith.sql(`INSERT INTO job (task, lane, priority, attempts, run_at) VALUES (${task}, '', 2, 0, 0)`);
    const runs: Run[] = [];
    while (Number(pith.sql(`SELECT count(*) FROM job WHERE task = ${task}`)[0]) > 0) runs.push(await visit());
    report(`${database}: seconds`, [(performance.now() - began) / 1000]);
    report(`${database}: peak MB resident`, [residentBytes(pith, "VmHWM") / 1e6]);
    report(
      `${database}: redirects a second meanwhile`,
      runs.map(({ rate }) => rate),
    );
    report(
      `${database}: their 99th percentile, µs`,
      runs.map(({ p99 }) => p99),
    );
    const after = await figures();
    if (before.startsWith("[0,") || after !== before)
      throw new Error(`The figures were ${before.slice(0, 200)}, and are ${after.slice(0, 200)}.`);
    await pith.stop();
  }
}
