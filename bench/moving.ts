// A million links in, out, and through a backup, while a server answers redirects.

import { execFileSync, spawn } from "node:child_process";
import { randomBytes } from "node:crypto";
import { once } from "node:events";
import { appendFileSync, openSync, statSync } from "node:fs";
import { join } from "node:path";
import { startInstance } from "./instance";
import { report } from "./report";
import { BINARY, residentBytes, scratch } from "./servers";
import { type Run, skewedVisits, wrk } from "./wrk";

const ROWS = Number(process.env.BENCH_ROWS ?? 1_000_000);
const USER = ["--user", "admin@example.com"];

function file(heading: string, row: (n: number) => string): string {
  const path = join(scratch(), "links.csv");
  appendFileSync(path, `${heading}\n`);
  for (let first = 0; first < ROWS; first += 10_000)
    appendFileSync(path, Array.from({ length: 10_000 }, (_, n) => `${row(first + n)}\n`).join(""));
  return path;
}

const destination = (n: number) => `https://site${n % 997}.example/articles/${n}`;

/** The addresses are random, as most shorteners' are, so each lands on another page of its indexes. */
function exported(n: number): string {
  const address = randomBytes(7).toString("base64url").slice(0, 9);
  const created = new Date(1.5e12 + n * 60_000).toISOString();
  return `${address},${destination(n)},Report ${n} on topic ${n % 50},${created},${n % 300}`;
}

async function timed(what: string, folder: string, words: string[], baseline?: number) {
  const began = performance.now();
  const output = openSync(join(scratch(), "output"), "w");
  const child = spawn(BINARY, words, {
    env: { PITH_DATA_DIR: folder },
    stdio: ["ignore", output, "inherit"],
  });
  let peak = 0;
  const watch = setInterval(() => {
    peak = residentBytes({ pid: child.pid ?? 0 }, "VmHWM") || peak;
  }, 50);
  const [code] = await once(child, "exit");
  clearInterval(watch);
  if (code !== 0) throw new Error(`pith ${words[0]} exited with ${code}.`);
  const seconds = (performance.now() - began) / 1000;
  report(`${what}: seconds`, [seconds]);
  if (baseline) report(`${what}: against sqlite3`, [seconds / baseline], { most: 5 });
  report(`${what}: peak MB resident`, [peak / 1e6], baseline ? { most: 200 } : undefined);
}

/** The seconds that sqlite3 takes to load an export into a table with two indexes. */
function bySqlite3(path: string): number {
  const schema = `CREATE TABLE link (keyword, url, title, timestamp, clicks);
    CREATE UNIQUE INDEX by_keyword ON link (keyword); CREATE INDEX by_url ON link (url);`;
  const began = performance.now();
  execFileSync("sqlite3", [join(scratch(), "baseline.db"), schema, `.import --csv --skip 1 ${path} link`]);
  const seconds = (performance.now() - began) / 1000;
  report("sqlite3's .import: seconds", [seconds]);
  return seconds;
}

export async function moving() {
  const whole = file("keyword,url,title,timestamp,clicks", exported);
  const alone = await startInstance(1000);
  const listed = await startInstance(1000);
  await Promise.all([alone.stop(), listed.stop()]);
  await timed("importing an export", alone.folder, ["import", whole, ...USER], bySqlite3(whole));
  await timed("importing it again", alone.folder, ["import", whole, ...USER]);
  await timed("importing a list of URLs", listed.folder, ["import", file("url", destination), ...USER]);
  await timed("exporting", alone.folder, ["export", ...USER]);
  const backup = join(scratch(), "backup");
  await timed("backing up", alone.folder, ["backup", backup]);
  report("MB of backup", [statSync(backup).size / 1e6]);
  await timed("restoring", scratch(), ["restore", backup]);

  const pith = await startInstance(1000);
  const source = skewedVisits(pith.sql("SELECT code FROM url").flat());
  const visit = () => wrk(pith, { source, seconds: 5, connections: 22, status: 302, pauseMs: 10 });
  const [calm, during]: [Run[], Run[]] = [[await visit(), await visit(), await visit()], []];
  let isImporting = true;
  const importing = timed("importing beside a server under load", pith.folder, [
    "import",
    whole,
    ...USER,
  ]).finally(() => {
    isImporting = false;
  });
  while (isImporting) during.push(await visit());
  await importing;
  for (const [when, runs] of Object.entries({ calm, during })) {
    report(
      `${when}: redirects a second`,
      runs.map(({ rate }) => rate),
    );
    report(
      `${when}: 99th percentile, µs`,
      runs.map(({ p99 }) => p99),
    );
  }
}
