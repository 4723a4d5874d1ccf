// Starting without the database, and answering from the disk.

import { renameSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { type Instance, metric, startInstance } from "./instance";
import { interleave, report } from "./report";
import { cpuMicroseconds, residentBytes, type Server, scratch, startPith, until } from "./servers";
import { wrk } from "./wrk";

const EDITS = 1_000;
const FLAT_OUT = { seconds: 3, connections: 64, status: 302 };

function visitsTo(codes: string[]) {
  const visits = join(scratch(), "visits");
  writeFileSync(visits, codes.join("\n"));
  return { visits };
}

async function kill(server: Server) {
  process.kill(server.pid, "SIGKILL");
  await server.stop();
}

/** The snapshot's bytes and the server's processor time, for each of some edits. */
async function costOfEdits(pith: Instance, ids: string[]) {
  const bytes = await metric(pith, "pith_snapshot_bytes");
  const cpu = cpuMicroseconds(pith);
  const headers = { authorization: `Bearer ${pith.key}` };
  for (const id of ids) {
    const body = JSON.stringify({ url: `https://new.example/articles/${id}?utm_source=newsletter` });
    const response = await fetch(`${pith.url}/api/v1/links/${id}`, { method: "PATCH", headers, body });
    if (!response.ok) throw new Error(await response.text());
    await response.text();
  }
  const grown = (await metric(pith, "pith_snapshot_bytes")) - bytes;
  return { bytes: grown / ids.length, cpu: (cpuMicroseconds(pith) - cpu) / ids.length };
}

async function measure(links: number) {
  const name = `${links.toLocaleString("en")} links`;
  const pith = await startInstance(links, "SQLite", { isSearchable: false });
  report(`${name}: CPU seconds to load the cache and build`, [cpuMicroseconds(pith) / 1e6]);
  report(`${name}: peak MiB resident meanwhile`, [residentBytes(pith, "VmHWM") / (1 << 20)]);
  report(`${name}: MB on the disk`, [(await metric(pith, "pith_snapshot_bytes")) / 1e6]);
  const rows = pith.sql("SELECT spelling, link_id FROM address LIMIT 1000000");
  const codes = rows.map(([code]) => code ?? "");
  const ids = rows.slice(0, EDITS).map(([, id]) => id ?? "");
  const cost = await costOfEdits(pith, ids);
  report(`${name}: bytes logged an edit`, [cost.bytes]);
  report(`${name}: CPU µs an edit, all included`, [cost.cpu]);
  await kill(pith);

  const file = join(pith.folder, "pith.db");
  renameSync(file, `${file}.away`);
  writeFileSync(file, "x".repeat(4096));
  const own = { PITH_DATA_DIR: pith.folder, DATABASE_URL: pith.databaseUrl };
  const source = visitsTo(codes);
  const few = visitsTo(codes.slice(0, 1000));
  const rate = async (visits: typeof source) => {
    // Nearly every visit to a million links misses so small a cache, and a thousand fit.
    const server = await startPith({ ...own, PITH_CACHE_MB: "1" });
    const run = await wrk(server, { ...FLAT_OUT, source: visits });
    await kill(server);
    return run.rate;
  };
  const rounds = await interleave({
    start: async () => {
      const began = performance.now();
      const server = await startPith(own);
      await until(
        async () => (await fetch(`${server.url}/${codes[0]}`, { redirect: "manual" })).status === 302,
      );
      const took = performance.now() - began;
      await kill(server);
      return took;
    },
    disk: () => rate(source),
    memory: () => rate(few),
  });
  const each = (figure: (round: (typeof rounds)[number]) => number) => rounds.map(figure);
  report(
    `${name}: ms to a redirect, with no database`,
    each(({ start }) => start),
    { most: 1000 },
  );
  report(
    `${name}: redirects a second from the disk`,
    each(({ disk }) => disk),
  );
  report(
    `${name}: the same, against memory`,
    each(({ disk, memory }) => disk / memory),
  );
}

export async function snapshot() {
  for (const links of [1_000_000, 10_000_000]) await measure(links);
}
