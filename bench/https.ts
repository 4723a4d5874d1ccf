// Redirects over TLS, beside nginx with the same certificate.

import { execFile, execFileSync } from "node:child_process";
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { promisify } from "node:util";
import { drained, startInstance } from "./instance";
import { interleave, report } from "./report";
import { cpuMicroseconds, freePort, type Server, scratch, startNginx } from "./servers";
import { skewedVisits, wrk } from "./wrk";

/** rustls and OpenSSL both choose it when they are offered only this. */
const CIPHER = "TLS_AES_256_GCM_SHA384";

/** The redirects a second, and the server's CPU µs for each. */
async function h2load(server: Server, paths: string, flags: string) {
  const words = `-c 1 h2load --tls13-ciphers ${CIPHER} -B ${server.url} -i ${paths} ${flags}`.split(" ");
  const cpuBefore = cpuMicroseconds(server);
  const { stdout } = await promisify(execFile)("taskset", words);
  const answered = Number(stdout.match(/ 0 2xx, (\d+) 3xx, 0 4xx, 0 5xx/)?.[1]);
  if (!answered || !stdout.includes(" 0 failed")) throw new Error(`Not every answer was 302:\n${stdout}`);
  const rate = Number(stdout.match(/([\d.]+) req\/s/)?.[1]);
  return { rate, cpu: (cpuMicroseconds(server) - cpuBefore) / answered };
}

export async function https() {
  const folder = scratch();
  const [cert, key, paths] = [join(folder, "cert.pem"), join(folder, "key.pem"), join(folder, "paths")];
  const request = "req -x509 -nodes -newkey ec -pkeyopt ec_paramgen_curve:P-256 -subj /CN=localhost";
  execFileSync("openssl", [...request.split(" "), "-keyout", key, "-out", cert], { stdio: "ignore" });
  const addresses = { pith: `127.0.0.1:${await freePort()}`, nginx: `127.0.0.1:${await freePort()}` };
  const settings = { PITH_HTTPS_LISTEN: addresses.pith, PITH_TLS_CERT_FILE: cert, PITH_TLS_KEY_FILE: key };
  // The harness asks over plain HTTP, which a base URL with https would redirect.
  const base = { PITH_BASE_URL: "http://localhost" };
  const instance = await startInstance(100_000, "SQLite", { settings: { ...settings, ...base } });
  const links = instance.sql("SELECT code, destination FROM url ORDER BY code");
  const listen = `listen ${addresses.nginx} ssl http2; ssl_protocols TLSv1.3;
    ssl_certificate ${cert}; ssl_certificate_key ${key};`;
  const pith = { ...instance, url: `https://${addresses.pith}` };
  const nginx = { ...(await startNginx(links, listen)), url: `https://${addresses.nginx}` };
  const source = skewedVisits(links.flatMap(([code]) => code ?? []));
  const codes = readFileSync(source.visits, "utf8").split("\n", 100_000);
  writeFileSync(paths, codes.map((code) => `/${code}`).join("\n"));

  for (const [name, load] of Object.entries({
    "HTTP/1.1": (server: Server) => wrk(server, { source, seconds: 5, connections: 64, status: 302 }),
    "HTTP/2": (server: Server) => h2load(server, paths, "-c 64 -D 5"),
    "a full handshake for each": (server: Server) => h2load(server, paths, "-c 900 -n 900"),
  })) {
    const rounds = await interleave<Record<"nginx" | "pith", { rate: number; cpu: number }>>({
      nginx: () => load(nginx),
      pith: () => load(pith).finally(() => drained(instance)),
    });
    for (const server of ["nginx", "pith"] as const) {
      const runs = rounds.map((round) => round[server]);
      report(
        `${name}: ${server}'s redirects a second`,
        runs.map((run) => run.rate),
      );
      report(
        `${name}: ${server}'s CPU µs a redirect`,
        runs.map((run) => run.cpu),
      );
    }
    report(
      `${name}: rate against nginx`,
      rounds.map((round) => round.pith.rate / round.nginx.rate),
      { least: 0.9 },
    );
  }
}
