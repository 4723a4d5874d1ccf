import { execFile } from "node:child_process";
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
  /** A file of paths to visit, or an API key to make links with. */
  source: { visits: string } | { key: string };
  seconds: number;
  connections: number;
  status: number;
  /** The mean pause of a connection between requests. */
  pauseMs?: number;
}

/** A file of visits in which the nth most popular code gets 1/n of the first's (Zipf's law). */
export function skewedVisits(codes: string[]): { visits: string } {
  const visits = join(scratch(), "visits");
  const pick = () => codes[Math.floor((codes.length + 1) ** Math.random()) - 1];
  writeFileSync(visits, Array.from({ length: VISITS_IN_A_CYCLE }, pick).join("\n"));
  return { visits };
}

export async function wrk(
  server: Server,
  { source, seconds, connections, status, pauseMs = 0 }: Load,
): Promise<Run> {
  const [kind, argument] = "key" in source ? ["create", source.key] : ["visit", source.visits];
  const words = [
    "-c",
    "1",
    "wrk",
    "-t1",
    `-c${connections}`,
    `-d${seconds}s`,
    "-s",
    "bench/load.lua",
    server.url,
    "--",
    kind,
    argument,
  ];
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
