import { execFileSync } from "node:child_process";
import { setTimeout as sleep } from "node:timers/promises";
import { gzipSync } from "node:zlib";
import { metric, PASSWORD, signIn, startInstance } from "./instance";
import { interleave, report } from "./report";
import { BINARY, residentBytes, scratch, startPith } from "./servers";
import { skewedVisits, wrk } from "./wrk";

const MIB = 1 << 20;

export async function footprint() {
  const rounds = await interleave({
    ready: async () => {
      const began = performance.now();
      const pith = await startPith({ PITH_DATA_DIR: scratch() }, "0,1");
      const took = performance.now() - began;
      await pith.stop();
      return took;
    },
  });
  report(
    "ms from starting on an empty folder to ready",
    rounds.map(({ ready }) => ready),
    { most: 1000 },
  );

  const env = { PITH_DATA_DIR: scratch() };
  execFileSync(BINARY, ["user", "add", "admin@example.com", "--admin"], { env, input: PASSWORD });
  const pith = await startPith(env, "0,1");
  await sleep(2000);
  report("MB resident when idle, after starting", [residentBytes(pith) / 1e6], { most: 40 });

  const cookie = await signIn(pith);
  const body = new URLSearchParams({ url: "https://a.example/", alias: "sale" });
  await fetch(`${pith.url}/app/links`, { method: "POST", body, headers: { cookie }, redirect: "manual" });
  await fetch(`${pith.url}/sale`, { redirect: "manual" });
  const dashboard = await (await fetch(pith.url, { headers: { cookie } })).text();
  await sleep(15_000);
  report("MB resident when idle, after a sign-in, a link and a click", [residentBytes(pith) / 1e6], {
    most: 40,
  });

  report("MB of that which is the program's own file", [residentBytes(pith, "RssFile") / 1e6]);

  const wasm = await fetch(pith.url + dashboard.match(/\/app\/assets\/\w+\/app_bg\.wasm/)?.[0]);
  report("kB of wasm, gzipped", [gzipSync(await wasm.arrayBuffer(), { level: 9 }).length / 1000], {
    most: 250,
  });
}

export async function memory() {
  const few = await startInstance(100_000);
  const many = await startInstance(1_000_000);
  await sleep(2000);
  const added = (await metric(many, "pith_cache_entries")) - (await metric(few, "pith_cache_entries"));
  const destination = Number(many.sql("SELECT avg(length(destination)) FROM url")[0]);
  const each = (residentBytes(many) - residentBytes(few)) / added;
  report("bytes a cached link, beyond its destination", [each - destination], { most: 300 });
  await Promise.all([few.stop(), many.stop()]);

  // The visits go mostly to links that aren't cached, so the cache fills and evicts.
  const huge = await startInstance(10_000_000, "SQLite", { isSearchable: false });
  const source = skewedVisits(huge.sql("SELECT spelling FROM address LIMIT 3000000").flat());
  const run = await wrk(huge, { source, seconds: 40, connections: 64, status: 302 });
  report("10,000,000 links: addresses cached", [await metric(huge, "pith_cache_entries")]);
  report("10,000,000 links: redirects a second, from a cold start", [run.rate]);
  report(
    "10,000,000 links: peak MiB resident, with PITH_CACHE_MB=256",
    [residentBytes(huge, "VmHWM") / MIB],
    { most: 256 },
  );
}
