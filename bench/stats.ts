import { setTimeout as sleep } from "node:timers/promises";
import { clickForAYear } from "./history";
import { bytesOf, DATABASES, type Database, get, type Instance, signIn, startInstance } from "./instance";
import { interleave, median, report } from "./report";
import { onBothCores } from "./servers";
import { AGENTS, type Load, skewedVisits, wrk } from "./wrk";

const CLICKS = Number(process.env.BENCH_CLICKS ?? 10_000_000);

interface Filled {
  pith: Instance;
  link: string;
  cookie: string;
  /** Loads a page as a browser does, and gives the milliseconds that it took. */
  load(path: string): Promise<number>;
}

async function filled(pith: Instance, clicks: number): Promise<Filled> {
  const link = await onBothCores(pith, () => clickForAYear(pith, clicks));
  if (JSON.parse(await get(pith, "/api/v1/stats?period=all")).clicks !== clicks)
    throw new Error("Clicks are missing.");
  // Pith would have deleted these day by day, and PostgreSQL would have vacuumed.
  pith.sql(`DELETE FROM visitor_node; ${pith.postgres ? "VACUUM ANALYZE; CHECKPOINT;" : ""}`);
  const cookie = await signIn(pith);
  const load = async (path: string) => {
    const began = performance.now();
    const page = await (await fetch(pith.url + path, { headers: { cookie } })).text();
    if (!page.includes("news0.example")) throw new Error(`${path} has no figures.`);
    return performance.now() - began;
  };
  return { pith, link, cookie, load };
}

async function pages(database: Database, small: Filled, large: Filled) {
  for (const [whose, path] of [
    ["link", `/app/links/${large.link}`],
    ["workspace", "/app/stats"],
  ]) {
    for (const period of ["30d", "12m"]) {
      const time = async ({ load }: Filled) => {
        const times = [];
        for (let n = 0; n < 5; n++) times.push(await load(`${path}?period=${period}&tz=Asia/Kolkata`));
        return median(times);
      };
      const rounds = await interleave({ small: () => time(small), large: () => time(large) });
      const what = `${database}, ${whose}, ${period}`;
      report(
        `${what}: ms`,
        rounds.map(({ large }) => large),
        { most: 100 },
      );
      report(
        `${what}: against a tenth of the clicks`,
        rounds.map(({ small, large }) => large / small),
        { most: 2 },
      );
    }
  }
}

/** The filters match 75%, 21% and 0.8% of the clicks. */
const FILTERS = ["device=mobile", "country=US", "country=US&language=en&referrer=news0.example"];

async function filtered(database: Database, { pith, link, load }: Filled) {
  const quiet = pith.sql("SELECT link_id FROM link_total ORDER BY clicks DESC LIMIT 1 OFFSET 100")[0];
  const pages = [
    ...FILTERS.map((filter) => [`workspace, 12m, ${filter}`, `/app/stats?period=12m&${filter}`]),
    ["workspace, 30d, country=US", "/app/stats?period=30d&country=US"],
    ["link, 12m, country=US", `/app/links/${link}?period=12m&country=US`],
    ["the 101st link, 12m, country=US", `/app/links/${quiet}?period=12m&country=US`],
  ];
  for (const [what, path] of pages) {
    const rounds = await interleave({ time: () => load(`${path}&tz=Asia/Kolkata`) });
    report(
      `${database}, ${what}: ms`,
      rounds.map(({ time }) => time),
      { most: 300 },
    );
  }
}

async function underReloads(database: Database, { pith, cookie }: Filled) {
  const source = skewedVisits(pith.sql("SELECT code FROM url").flat());
  const visits: Load = { source, seconds: 4, connections: 22, status: 302, pauseMs: 10 };
  const rounds = await interleave({
    calm: () => wrk(pith, visits),
    reloading: async () => {
      const page = "/app/stats?period=12m&tz=Asia/Kolkata";
      const reloads = wrk(pith, { source: { page, cookie }, seconds: 5, connections: 1, status: 200 });
      return (await Promise.all([wrk(pith, visits), reloads]))[0];
    },
  });
  const ratios = rounds.map(({ calm, reloading }) => reloading.p99 / calm.p99);
  report(`${database}: 99th percentile under reloads, against calm`, ratios, { most: 2 });
}

async function freshness(database: Database, { pith, link }: Filled) {
  const code = pith.sql(`SELECT code FROM url WHERE id = ${link}`)[0];
  const clicks = async () => JSON.parse(await get(pith, `/api/v1/links/${link}/stats?period=24h`)).clicks;
  const rounds = await interleave({
    wait: async () => {
      await sleep(1_000 + Math.random() * 500);
      const before = await clicks();
      const began = performance.now();
      await fetch(`${pith.url}/${code}`, { redirect: "manual", headers: { "user-agent": AGENTS[0] ?? "" } });
      while ((await clicks()) <= before) await sleep(20);
      return performance.now() - began;
    },
  });
  report(
    `${database}: ms until a click is in the statistics`,
    rounds.map(({ wait }) => wait),
  );
}

export async function stats() {
  const start = (database: Database) =>
    startInstance(1_000, database, { settings: { PITH_VISIT_DAYS: "400" } });
  const pairs = await Promise.all(
    DATABASES.map(async (database) => ({
      database,
      small: await filled(await start(database), CLICKS / 10),
      large: await filled(await start(database), CLICKS),
    })),
  );
  for (const { database, small, large } of pairs) {
    const each = (...tables: string[]) => [bytesOf(large.pith, tables) / CLICKS];
    report(`${database}: bytes a click in blocks`, each("visit_block"));
    report(`${database}: bytes a click, with summaries`, each("visit_block", "summary"), { most: 40 });
    await pages(database, small, large);
    await filtered(database, large);
    await underReloads(database, large);
    await freshness(database, large);
  }
}
