import { execFile } from "node:child_process";
import { randomBytes } from "node:crypto";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { promisify } from "node:util";
import { cpuMicroseconds, type Server, scratch } from "./servers";

const VISITS_IN_A_CYCLE = 1_000_000;

export interface Run {
  requests: number;
  seconds: number;
  rate: number;
  p99: number;
  cpu: number;
}

export interface Load {
  /** A file of paths to visit, an API key to make links with, or a page to load with a cookie. */
  source: { visits: string } | { key: string } | { page: string; cookie: string };
  seconds: number;
  connections: number;
  status: number;
  /** The mean pause of a connection between requests. */
  pauseMs?: number;
}

export const AGENTS = [
  "Linux; Android 10; K) AppleWebKit/537.36 (KHTML, like Gecko) Chrome/#.0.0.0 Mobile Safari/537.36",
  "iPhone; CPU iPhone OS 18_1 like Mac OS X) AppleWebKit/605.1.15 (KHTML, like Gecko) Version/18.# Mobile/15E148 Safari/604.1",
  "Windows NT 10.0; Win64; x64) AppleWebKit/537.36 (KHTML, like Gecko) Chrome/#.0.0.0 Safari/537.36 Edg/#.0.0.0",
  "Macintosh; Intel Mac OS X 10.15; rv:#.0) Gecko/20100101 Firefox/#.0",
].flatMap((agent) =>
  Array.from({ length: 50 }, (_, n) => `Mozilla/5.0 (${agent.replaceAll("#", String(100 + n))}`),
);

/** A number below `count`, such that the nth gets 1/n of the first's share (Zipf's law). */
export function skewed(count: number): number {
  return Math.floor((count + 1) ** Math.random()) - 1;
}

/** A file of visits. In a crowd, each comes from an address of its own, and with one of many browsers. */
export function skewedVisits(codes: string[], { isCrowd = false } = {}): { visits: string } {
  const visits = join(scratch(), "visits");
  const visitor = () => `\t${randomBytes(4).join(".")}\t${AGENTS[skewed(AGENTS.length)]}`;
  const line = () => codes[skewed(codes.length)] + (isCrowd ? visitor() : "");
  writeFileSync(visits, Array.from({ length: VISITS_IN_A_CYCLE }, line).join("\n"));
  return { visits };
}

export async function wrk(
  server: Server,
  { source, seconds, connections, status, pauseMs = 0 }: Load,
): Promise<Run> {
  const words = ["-c", "1", "wrk", "-t1", `-c${connections}`, `-d${seconds}s`, "-s", "bench/load.lua"];
  words.push(server.url, "--", ...Object.entries(source).flat());
  const cpuBefore = cpuMicroseconds(server);
  const env = { ...process.env, PAUSE_MS: String(pauseMs) };
  const { stdout } = await promisify(execFile)("taskset", words, { env });
  const [requests = 0, microseconds = 0, p99 = 0, refused, broken] =
    stdout.split("result ")[1]?.split(" ").map(Number) ?? [];
  if (broken !== 0 || refused !== (status >= 400 ? requests : 0))
    throw new Error(`Not every answer was ${status}:\n${stdout}`);
  const cpu = (cpuMicroseconds(server) - cpuBefore) / requests;
  return { requests, seconds: microseconds / 1e6, rate: (requests * 1e6) / microseconds, p99, cpu };
}
