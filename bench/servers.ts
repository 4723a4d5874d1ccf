// Starts the servers under test. Each is pinned to core 0; the load and PostgreSQL share core 1.

import { type ChildProcess, execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { type AddressInfo, createServer } from "node:net";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";

export const BINARY = resolve("target/release/pith");
/** Under `target`, since the system's temporary folder may be memory, where a sync costs nothing. */
export const FOLDER = resolve("target/bench");
mkdirSync(FOLDER, { recursive: true });

export interface Server {
  url: string;
  pid: number;
  stop(): Promise<void>;
}

const cleanups: (() => unknown)[] = [];

export function onStop(cleanup: () => unknown) {
  cleanups.push(cleanup);
}

export async function stopEverything() {
  for (const cleanup of cleanups.splice(0).reverse()) await cleanup();
}

export function scratch(parent = FOLDER): string {
  const folder = mkdtempSync(join(parent, "pith-run-"));
  cleanups.push(() => rmSync(folder, { recursive: true, force: true }));
  return folder;
}

export async function until(isDone: () => Promise<boolean>, pause = 5) {
  const deadline = Date.now() + 600_000;
  while (!(await isDone().catch(() => false))) {
    if (Date.now() > deadline) throw new Error("Gave up waiting after ten minutes.");
    await sleep(pause);
  }
}

export async function freePort(): Promise<number> {
  const probe = createServer().listen(0, "127.0.0.1");
  await once(probe, "listening");
  const { port } = probe.address() as AddressInfo;
  await once(probe.close(), "close");
  return port;
}

async function whenReady(child: ChildProcess, port: number): Promise<Server> {
  const url = `http://127.0.0.1:${port}`;
  const exited = once(child, "exit");
  const stop = async () => {
    child.kill();
    await exited;
  };
  cleanups.push(stop);
  await until(async () => child.exitCode !== null || (await fetch(`${url}/api/ready`)).ok);
  if (child.exitCode !== null) throw new Error(`${child.spawnargs.join(" ")} exited with ${child.exitCode}.`);
  return { url, pid: child.pid ?? 0, stop };
}

/** `wrapper` is a command that it is run under. */
export async function startPith(
  settings: Record<string, string>,
  cores = "0",
  wrapper: string[] = [],
): Promise<Server> {
  const port = await freePort();
  const env = {
    PATH: process.env.PATH,
    PITH_LISTEN: `127.0.0.1:${port}`,
    PITH_FETCH_TITLES: "false",
    PITH_API_RATE: "0",
    PITH_CHECK_HOURS: "0",
    PITH_BACKUP_HOURS: "0",
    ...settings,
  };
  return whenReady(
    spawn("taskset", ["-c", cores, ...wrapper, BINARY, "serve"], { env, stdio: "ignore" }),
    port,
  );
}

/** Lifts a server's pinning for work that isn't measured. */
export async function onBothCores<T>({ pid }: Server, work: () => Promise<T>): Promise<T> {
  const pin = (cores: string) => execFileSync("taskset", ["--all-tasks", "-pc", cores, String(pid)]);
  pin("0,1");
  return work().finally(() => pin("0"));
}

/** One worker, answering from a `map`, with no log. */
export async function startNginx(links: string[][], inServer = ""): Promise<Server> {
  const folder = scratch();
  const port = await freePort();
  const temporary = ["client_body", "proxy", "fastcgi", "uwsgi", "scgi"].map(
    (kind) => `${kind}_temp_path ${folder};`,
  );
  const config = `
    daemon off; master_process off; pid ${folder}/pid;
    events { worker_connections 1024; }
    http {
      access_log off; keepalive_requests 1000000000; map_hash_max_size 1048576; map_hash_bucket_size 256;
      ${temporary.join(" ")}
      map $uri $destination { ${links.map(([code, destination]) => `/${code} "${destination}";`).join("\n")} }
      server {
        listen 127.0.0.1:${port}; ${inServer}
        location /api/ { return 201; }
        location / { add_header Cache-Control "private, no-store"; return 302 $destination; }
      }
    }`;
  writeFileSync(join(folder, "nginx.conf"), config);
  const words = ["-c", "0", "nginx", "-e", "stderr", "-c", join(folder, "nginx.conf")];
  return whenReady(spawn("taskset", words, { stdio: "inherit" }), port);
}

export interface Postgres {
  /** Returns its URL. */
  start(): string;
  crash(): void;
}

/** With PostgreSQL's own defaults, so every commit is synced. */
export function newPostgres(): Postgres {
  const folder = scratch(tmpdir());
  const control = (action: string, ...more: string[]) =>
    execFileSync("taskset", ["-c", "1", "scripts/postgres.sh", action, folder, ...more], {
      encoding: "utf8",
    }).trim();
  const postgres = { start: () => control("start"), crash: () => control("stop", "immediate") };
  cleanups.push(postgres.crash);
  return postgres;
}

/** User and system time, over all the process's threads. */
export function cpuMicroseconds({ pid }: Server): number {
  const fields = readFileSync(`/proc/${pid}/stat`, "utf8").split(" ");
  return (Number(fields[13]) + Number(fields[14])) * 10_000;
}

export function residentBytes(
  { pid }: Pick<Server, "pid">,
  which: "VmRSS" | "VmHWM" | "RssFile" = "VmRSS",
): number {
  return Number(readFileSync(`/proc/${pid}/status`, "utf8").match(`${which}:\\s+(\\d+)`)?.[1]) * 1024;
}
