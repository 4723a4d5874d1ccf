// Ten minutes of every kind of request on two nodes, while PostgreSQL crashes. One node is killed and started
// again, in outages too, and its disk is full for half of the time.
//
// BENCH_SECONDS sets the time, which must be over 70 for an outage to fall within it. BENCH_SHARDS adds so
// many shards, which crash in turn with the centre. BENCH_BASE_PATH, such as /s, puts the site under a path.

import { spawn } from "node:child_process";
import { appendFileSync, existsSync, rmSync } from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";
import { command, drained, metric, startInstance } from "./instance";
import { median, report } from "./report";
import { newPostgres, onStop, residentBytes, scratch, startPith, until } from "./servers";
import { BASE_PATH, Client } from "./soak-client";
import { bulkChanges, everyUse } from "./soak-uses";

const SECONDS = Number(process.env.BENCH_SECONDS ?? 600);
const SHARDS = Number(process.env.BENCH_SHARDS ?? 0);

/** A file system over a folder, which only what runs under `wrapper` sees. */
async function smallDisk(folder: string) {
  const mount = 'mount -t tmpfs -o size=512m tmpfs "$0" && touch "$0/ready" && exec sleep infinity';
  const holder = spawn("unshare", ["--mount", "--map-root-user", "sh", "-c", mount, folder]);
  onStop(() => holder.kill());
  const path = `/proc/${holder.pid}/root${folder}`;
  await until(async () => existsSync(`${path}/ready`));
  const zeros = Buffer.alloc(1 << 20);
  return {
    wrapper: ["nsenter", "--target", String(holder.pid), "--user", "--mount", "--preserve-credentials"],
    fill() {
      try {
        for (;;) appendFileSync(`${path}/filler`, zeros);
      } catch (error) {
        if ((error as NodeJS.ErrnoException).code !== "ENOSPC") throw error;
      }
    },
    makeRoom: () => rmSync(`${path}/filler`, { force: true }),
  };
}

export async function soak() {
  const site = { PITH_BASE_URL: `http://pith.example${BASE_PATH}` };
  const steady = await startInstance(100_000, "PostgreSQL", { settings: site });
  const shards = Array.from({ length: SHARDS }, newPostgres);
  for (const [n, shard] of shards.entries())
    command({ DATABASE_URL: steady.databaseUrl }, "shard", "add", `shard${n}`, shard.start());
  const databases = [steady.postgres, ...shards];

  const settings = { ...site, DATABASE_URL: steady.databaseUrl, PITH_DATA_DIR: scratch() };
  const disk = await smallDisk(settings.PITH_DATA_DIR);
  const victim = { ...steady, ...(await startPith(settings, "0", disk.wrapper)) };
  const client = new Client(steady, victim);
  const haveSnapshots = async () => {
    const states = await Promise.all(client.nodes.map((node) => metric(node, "pith_snapshot_whole")));
    return states.every((state) => state === 1);
  };
  await until(haveSnapshots);
  const changes = bulkChanges(client);
  const uses = [changes, ...(await everyUse(client, SECONDS))];

  let isDatabaseDown = false;
  let isDiskFull = false;
  let outages = 0;
  const memory: number[] = [];
  const end = Date.now() + SECONDS * 1000;
  const repeat = async (pause: number, step: () => unknown) => {
    while (Date.now() < end) await sleep(pause).then(step);
  };
  /** Few changes would be cut short by chance, so each fault comes just after the start of one. */
  const duringAChange = (fault: () => Promise<void>) =>
    Promise.all([changes.begin(victim), sleep(Math.random() * 1000).then(fault)]);
  const kill = async () => {
    process.kill(victim.pid, "SIGKILL");
    await victim.stop();
    client.note("kills");
    if (isDatabaseDown) client.note("starts in an outage");
    if (isDiskFull) client.note("starts on a full disk");
    const hasNoDatabase = isDatabaseDown;
    Object.assign(victim, await startPith(settings, "0", disk.wrapper));
    client.hasOnlyItsSnapshot = hasNoDatabase && isDatabaseDown;
  };
  const crash = async () => {
    const database = databases[outages++ % databases.length];
    database?.crash();
    isDatabaseDown = true;
    await sleep(15_000);
    isDatabaseDown = false;
    client.hasOnlyItsSnapshot = false;
    database?.start();
    client.note("outages");
  };

  await Promise.all([
    ...uses.flatMap((use) => use.loops.map(({ pause, step }) => repeat(pause, step))),
    repeat(1000, () => memory.push(residentBytes(steady) / 1e6)),
    repeat(1000, () => {
      isDiskFull = Math.floor((end - Date.now()) / 45_000) % 2 === 1;
      if (isDiskFull) disk.fill();
      else disk.makeRoom();
    }),
    repeat(9_000, () => duringAChange(kill)),
    repeat(50_000, () => duringAChange(crash)),
  ]);
  disk.makeRoom();
  await client.settle("the nodes have whole snapshots", haveSnapshots);
  for (const use of uses) await use.check?.();
  await Promise.all(client.nodes.map(drained));
  client.checkClicks();

  const fifth = Math.floor(memory.length / 5);
  for (let n = 0; n < 5; n++)
    report(`MB resident in fifth ${n + 1}`, [median(memory.slice(n * fifth, (n + 1) * fifth))]);
  client.conclude();
}
