// What a cache miss costs from each place that can answer it, and what sharding costs.

import { spawn } from "node:child_process";
import { once } from "node:events";
import { type AddressInfo, connect, createServer, type Socket } from "node:net";
import { setTimeout as sleep } from "node:timers/promises";
import { command, get, type Instance, metric, startInstance } from "./instance";
import { interleave, report } from "./report";
import { BINARY, freePort, newPostgres, onStop, type Server, scratch, startPith } from "./servers";
import { wrk } from "./wrk";

const LINKS = 100_000;
const VISITS = 20;

/** The same database, 100 ms away there and back. */
async function farAway(url: string): Promise<string> {
  const near = new URL(url);
  const delay = (from: Socket, to: Socket) => {
    from.on("data", (bytes) => setTimeout(() => to.write(bytes), 50));
    from.on("close", () => setTimeout(() => to.destroy(), 50)).on("error", () => {});
  };
  const proxy = createServer({ noDelay: true }, (client) => {
    const server = connect({ host: near.hostname, port: Number(near.port), noDelay: true });
    delay(client, server);
    delay(server, client);
  });
  await once(proxy.listen(0, "127.0.0.1"), "listening");
  onStop(() => proxy.close());
  return url.replace(near.host, `127.0.0.1:${(proxy.address() as AddressInfo).port}`);
}

/** A node that can cache only a few hundred of the links, and those the newest. */
async function node(pith: Instance, settings: Record<string, string>): Promise<Instance> {
  const own = {
    DATABASE_URL: pith.databaseUrl,
    PITH_DATA_DIR: scratch(),
    PITH_CACHE_MB: "1",
    PITH_SNAPSHOT: "false",
    ...settings,
  };
  const server = await startPith(own);
  // It is still reading every address for its filter.
  await sleep(15_000);
  return { ...pith, ...server };
}

async function millisecondsFor({ url }: Server, path: string, status: number): Promise<number> {
  const began = performance.now();
  const response = await fetch(`${url}/${path}`, { redirect: "manual" });
  await response.text();
  if (response.status !== status) throw new Error(`/${path} answered ${response.status}.`);
  return performance.now() - began;
}

/** Visits each address once, and checks that they were answered from where we think. */
async function misses(what: string, at: Instance, source: string | undefined, paths: string[]) {
  const fills = async () => (source ? metric(at, `pith_cache_fills_total{source="${source}"}`) : 0);
  const before = await fills();
  const times = [] as number[];
  for (const path of paths) times.push(await millisecondsFor(at, path, source ? 302 : 404));
  if (source && (await fills()) - before !== paths.length)
    throw new Error(`Not all came from the ${source}.`);
  report(`${what}: ms`, times);
}

function oldCodes(pith: Instance, shards: string): string[] {
  return pith.sql(`SELECT code FROM url WHERE ${shards} ORDER BY id LIMIT ${VISITS}`).flat();
}

export async function regions() {
  const pith = await startInstance(LINKS, "PostgreSQL", {
    settings: { PITH_CACHE_MB: "1", PITH_SNAPSHOT: "false" },
  });
  const links = Array.from({ length: 200 }, (_, n) => ({
    url: "https://shop.example/",
    alias: `sale-${n}Z`,
  }));
  // The newer links fill the node's cache, and leave these out.
  const later = Array.from({ length: 1_000 }, () => ({ url: `https://shop.example/${"x".repeat(900)}` }));
  const headers = { authorization: `Bearer ${pith.key}` };
  for (const batch of [links, later, later]) {
    const body = JSON.stringify({ links: batch });
    await fetch(`${pith.url}/api/v1/links/bulk`, { method: "POST", headers, body });
  }
  const aliases = (shards: string) =>
    pith
      .sql(`SELECT alias FROM custom_url JOIN url ON id = link_id WHERE ${shards} LIMIT ${VISITS / 2}`)
      .flat();
  const ofLocal = aliases("shard < 31");
  const ofFar = aliases("shard >= 31");
  const local = oldCodes(pith, "shard < 31");
  const far = oldCodes(pith, "shard >= 31");

  // The centre and its own links are in one region, and a shard and the node in the other.
  const shard = newPostgres().start();
  const mover = spawn(
    BINARY,
    [
      "shard",
      "add",
      "lund",
      await farAway(shard),
      "--direct-url",
      shard,
      "--region",
      "eu",
      "--characters",
      "0-u",
    ],
    { env: { DATABASE_URL: pith.databaseUrl }, stdio: "inherit" },
  );
  await once(mover, "exit");
  await pith.stop();
  const inEurope = await node(pith, { DATABASE_URL: await farAway(pith.databaseUrl), PITH_REGION: "eu" });
  await misses("an uncached code of the node's region", inEurope, "region", local);
  await misses("an uncached code of the centre's region", inEurope, "primary", far);
  await misses("an alias at the centre, of a link there", inEurope, "primary", ofFar);
  await misses("an alias at the centre, of a link in the node's region", inEurope, "primary", ofLocal);
  await misses(
    "an unknown address",
    inEurope,
    undefined,
    far.map((code) => `no-${code}`),
  );
  await inEurope.stop();
}

export async function machines() {
  const pith = await startInstance(LINKS, "PostgreSQL");
  const make = async () =>
    (await wrk(pith, { source: { key: pith.key }, seconds: 5, connections: 32, status: 201 })).rate;
  report(
    "new links a second, with no shards",
    (await interleave({ make })).map((round) => round.make),
  );

  const port = String(await freePort());
  const valkey = spawn("valkey-server", ["--bind", "127.0.0.1", "--port", port, "--save", ""], {
    stdio: "ignore",
  });
  onStop(() => valkey.kill());
  const shared = { PITH_VALKEY_URL: `redis://127.0.0.1:${port}` };
  const [first, second] = await Promise.all([node(pith, shared), node(pith, shared)]);
  await misses("a miss, from the primary", first, "primary", oldCodes(pith, "true"));
  await misses("a miss, from Valkey", second, "valkey", oldCodes(pith, "true"));
  await Promise.all([first.stop(), second.stop()]);

  for (const name of ["one", "two"]) {
    const url = newPostgres().start();
    const began = performance.now();
    const moved = command({ DATABASE_URL: pith.databaseUrl }, "shard", "add", name, url).split(" ")[1];
    report(`links moved a second, to shard ${name}`, [Number(moved) / ((performance.now() - began) / 1000)]);
  }
  const sharded = await node(pith, {});
  await misses(
    "a miss, through the centre to one of three shards",
    sharded,
    "primary",
    oldCodes(pith, "true"),
  );
  await sharded.stop();
  for (const query of ["", "sort=-clicks", "q=site996.example"]) {
    const time = async () => {
      const began = performance.now();
      return get(pith, `/api/v1/links?${query}`).then(() => performance.now() - began);
    };
    // Each of the node's connections must first open its own to every shard.
    for (let n = 0; n < 10; n++) await time();
    report(
      `a page of links?${query} on three shards: ms`,
      (await interleave({ time })).map((round) => round.time),
    );
  }
  report(
    "new links a second, on three shards",
    (await interleave({ make })).map((round) => round.make),
  );
}
