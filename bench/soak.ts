// Ten minutes of visits, new links, edits and pages on two nodes, while PostgreSQL crashes. One node is killed
// and started again, in outages too, and its disk is full for half of the time.

import { spawn } from "node:child_process";
import { appendFileSync, existsSync, rmSync } from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";
import { drained, metric, startInstance } from "./instance";
import { median, report } from "./report";
import { onStop, residentBytes, scratch, startPith, until } from "./servers";
import { AGENTS, skewed } from "./wrk";

const SECONDS = Number(process.env.BENCH_SECONDS ?? 600);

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
  const steady = await startInstance(100_000, "PostgreSQL");
  const settings = { DATABASE_URL: steady.databaseUrl, PITH_DATA_DIR: scratch() };
  const disk = await smallDisk(settings.PITH_DATA_DIR);
  let victim = await startPith(settings, "0", disk.wrapper);
  await until(async () => (await metric({ ...steady, ...victim }, "pith_snapshot_whole")) === 1);
  let isDatabaseDown = false;
  let isDiskFull = false;
  const links = steady.sql("SELECT code, id FROM url ORDER BY code");
  const count = { answered: 0, unanswered: 0, refused: 0, faults: 0, kills: 0, outages: 0 };
  const starts = { "in an outage": 0, "on a full disk": 0 };
  const made: string[] = [];
  const end = Date.now() + SECONDS * 1000;

  const send = async (path: string, init: RequestInit) => {
    try {
      const response = await fetch((Math.random() < 0.5 ? steady : victim).url + path, {
        redirect: "manual",
        ...init,
      });
      if (response.status >= 500 && response.status !== 503) count.faults++;
      return { status: response.status, text: await response.text() };
    } catch (error) {
      // A node that took no connection can't have counted the click.
      return {
        status: (error as { cause?: { code?: string } }).cause?.code === "ECONNREFUSED" ? -1 : 0,
        text: "",
      };
    }
  };
  const api = (method: string, path: string, body?: object) =>
    send(`/api/v1/${path}`, {
      method,
      body: JSON.stringify(body),
      headers: { authorization: `Bearer ${steady.key}` },
    });
  const visit = async () => {
    const headers = { "user-agent": AGENTS[skewed(AGENTS.length)] ?? "" };
    const { status } = await send(`/${links[skewed(links.length)]?.[0]}`, { headers });
    if (status === 302) count.answered++;
    else if (status === 0) count.unanswered++;
    else if (status > 0) count.refused++;
  };
  const work = async () => {
    const { status, text } = await api("POST", "links", { url: `https://a.example/${Math.random()}` });
    if (status === 201) made.push(JSON.parse(text).id);
    await api("PATCH", `links/${links[skewed(links.length)]?.[1]}`, { title: `Title ${Math.random()}` });
    await api("GET", Math.random() < 0.5 ? "links?q=topic7" : "stats");
    await send(`/guess${Math.random()}`, {});
  };
  const memory: number[] = [];
  const repeat = async (pause: number, step: () => unknown) => {
    while (Date.now() < end) await sleep(pause).then(step);
  };

  await Promise.all([
    ...Array.from({ length: 16 }, () => repeat(5, visit)),
    repeat(50, work),
    repeat(1000, () => memory.push(residentBytes(steady) / 1e6)),
    repeat(1000, () => {
      isDiskFull = Math.floor((end - Date.now()) / 45_000) % 2 === 1;
      if (isDiskFull) disk.fill();
      else disk.makeRoom();
    }),
    repeat(9_000, async () => {
      process.kill(victim.pid, "SIGKILL");
      await victim.stop();
      count.kills++;
      if (isDatabaseDown) starts["in an outage"]++;
      if (isDiskFull) starts["on a full disk"]++;
      victim = await startPith(settings, "0", disk.wrapper);
    }),
    repeat(50_000, async () => {
      steady.postgres?.crash();
      isDatabaseDown = true;
      await sleep(15_000);
      isDatabaseDown = false;
      steady.postgres?.start();
      count.outages++;
    }),
  ]);
  await Promise.all([drained(steady), drained({ ...steady, ...victim })]);

  const number = (query: string) => Number(steady.sql(query)[0]);
  const totals = number("SELECT sum(clicks) FROM link_total");
  const visits = number("SELECT sum(visits) FROM visit_block");
  for (const [what, value] of Object.entries(count)) report(what, [value]);
  for (const [when, value] of Object.entries(starts)) report(`starts ${when}`, [value]);
  report("clicks counted beyond those answered", [totals - count.answered]);
  report("links made", [made.length]);
  const fifth = Math.floor(memory.length / 5);
  for (let n = 0; n < 5; n++)
    report(`MB resident in fifth ${n + 1}`, [median(memory.slice(n * fifth, (n + 1) * fifth))]);
  if (totals < count.answered || totals > count.answered + count.unanswered || visits !== totals)
    throw new Error(
      `${count.answered} clicks were answered, ${totals} are in totals and ${visits} in statistics.`,
    );
  if (
    number(`SELECT count(*) FROM url WHERE id IN (${made})`) !== made.length ||
    count.faults + count.refused > 0
  )
    throw new Error(
      "A link that was answered is missing, a visit was refused, or a request failed with a fault.",
    );
}
