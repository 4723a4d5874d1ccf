import { drained, folded, get, type Instance, metric, startInstance } from "./instance";
import { interleave, report } from "./report";
import { cpuMicroseconds, residentBytes, startNginx, until } from "./servers";
import { type Load, type Run, skewedVisits, wrk } from "./wrk";

const REDIRECTS = 'pith_requests_total{door="visitor",status="3xx"}';
const FLAT_OUT = { seconds: 5, connections: 64, status: 302 };

function linksOf(instance: Instance): string[][] {
  return instance.sql("SELECT code, destination FROM url ORDER BY code");
}

function visitsOf(links: string[][], prefix = "") {
  return skewedVisits(links.map(([code]) => prefix + code));
}

async function rivals() {
  const pith = await startInstance(100_000);
  const links = linksOf(pith);
  return { pith, links, nginx: await startNginx(links), source: visitsOf(links) };
}

/** Runs a load, waits until every click has been counted, and checks the count. */
async function counted(
  pith: Instance,
  load: Load,
): Promise<Run & { drainSeconds: number; foldSeconds: number }> {
  const totals = async () => [
    Number(pith.sql("SELECT sum(clicks) FROM link_total")[0]),
    await metric(pith, REDIRECTS),
    JSON.parse(await get(pith, "/api/v1/stats")).clicks,
  ];
  const before = await totals();
  const cpuBefore = cpuMicroseconds(pith);
  const run = await wrk(pith, load);
  const ended = performance.now();
  await drained(pith);
  const drainSeconds = (performance.now() - ended) / 1000;
  await folded(pith);
  const foldSeconds = (performance.now() - ended) / 1000;
  const cpu = (cpuMicroseconds(pith) - cpuBefore) / run.requests;

  // wrk hangs up with a request in flight on each connection, and never sees those answers.
  const [clicks = 0, answered, described] = (await totals()).map((total, at) => total - (before[at] ?? 0));
  if (
    clicks !== answered ||
    clicks !== described ||
    clicks < run.requests ||
    clicks > run.requests + load.connections
  ) {
    throw new Error(
      `${clicks} clicks were counted and ${described} are in the statistics, for ${answered} redirects of which wrk saw ${run.requests}.`,
    );
  }
  return { ...run, cpu, drainSeconds, foldSeconds };
}

export async function redirects() {
  const { pith, links, nginx, source } = await rivals();
  const large = await startInstance(1_000_000);
  const manyLinks = visitsOf(linksOf(large));
  const guesses = visitsOf(links, "x");
  if ((await metric(large, "pith_cache_entries")) < 1_000_000)
    throw new Error("A million links didn't fit the cache.");
  const rounds = await interleave<Record<string, Run>>({
    nginx: () => wrk(nginx, { ...FLAT_OUT, source }),
    pith: () => counted(pith, { ...FLAT_OUT, source }),
    large: () => counted(large, { ...FLAT_OUT, source: manyLinks }),
    unknown: () => wrk(pith, { ...FLAT_OUT, source: guesses, status: 404 }),
  });
  const each = (name: string, figure: keyof Run) =>
    rounds.map((round) => round[name]?.[figure] ?? Number.NaN);
  const ratio = (over: string, under: string) =>
    each(over, "rate").map((rate, at) => rate / (each(under, "rate")[at] ?? 0));
  for (const name of ["nginx", "pith"]) {
    report(`${name}: redirects a second`, each(name, "rate"));
    report(`${name}: CPU µs a redirect, counting included`, each(name, "cpu"));
  }
  report("rate over 5 s, against nginx", ratio("pith", "nginx"), { least: 1 });
  report("unknown addresses, against the hit rate", ratio("unknown", "pith"), { least: 0.5 });
  report("1,000,000 links, against 100,000", ratio("large", "pith"), { least: 0.8 });
}

export async function sustained() {
  const { pith, links, nginx } = await rivals();
  const crowd = () =>
    skewedVisits(
      links.flatMap(([code]) => code ?? []),
      { isCrowd: true },
    );
  const rounds = await interleave({
    nginx: async () => (await wrk(nginx, { ...FLAT_OUT, source: crowd(), seconds: 10 })).rate,
    pith: () => counted(pith, { ...FLAT_OUT, source: crowd(), seconds: 60 }),
  });
  for (const [until, wait] of [
    ["in the statistics", "drainSeconds"],
    ["in the summaries too", "foldSeconds"],
  ] as const) {
    const rate = ({ pith }: (typeof rounds)[number]) => pith.requests / (pith.seconds + pith[wait]);
    report(`redirects a second, until all are ${until}`, rounds.map(rate));
    report(
      "the same, against nginx",
      rounds.map((round) => rate(round) / round.nginx),
      { least: 0.6 },
    );
  }
  report(
    "CPU µs a redirect, all included",
    rounds.map(({ pith }) => pith.cpu),
  );
  report("peak MB resident", [residentBytes(pith, "VmHWM") / 1e6]);
}

export async function latency() {
  const { pith, nginx, source } = await rivals();
  const visits: Load = { source, seconds: 6, connections: 22, status: 302, pauseMs: 10 };
  // It outlasts the visits, whose wrk takes a moment to load them.
  const making: Load = { source: { key: pith.key }, seconds: 7, connections: 11, status: 201, pauseMs: 50 };
  const rounds = await interleave({
    nginx: () => Promise.all([wrk(nginx, visits), wrk(nginx, making)]),
    pith: () => Promise.all([wrk(pith, visits), wrk(pith, making)]),
  });
  report(
    "pith: redirects a second",
    rounds.map(({ pith }) => pith[0].rate),
  );
  report(
    "pith: new links a second",
    rounds.map(({ pith }) => pith[1].rate),
  );
  for (const name of ["nginx", "pith"] as const)
    report(
      `${name}: 99th percentile, µs`,
      rounds.map((round) => round[name][0].p99),
    );
  report(
    "99th percentile, against nginx",
    rounds.map(({ pith, nginx }) => pith[0].p99 / nginx[0].p99),
    { most: 2 },
  );
}

/** Redirects while others send wrong passwords, or guess at addresses, as fast as they are answered. */
export async function flood() {
  const pith = await startInstance(100_000);
  const links = linksOf(pith);
  const source = visitsOf(links);
  const guesses = visitsOf(links, "x");
  const visits: Load = { source, seconds: 4, connections: 22, status: 302, pauseMs: 10 };
  let attempts = 0;
  const guessPassword = async () => {
    // Each comes from another address, for another account, so that no throttle spares the hashing.
    const headers = { "x-forwarded-for": `10.0.${++attempts >> 8}.${attempts & 255}` };
    const body = new URLSearchParams({ email: `${attempts}@example.com`, password: "wrong" });
    await (
      await fetch(`${pith.url}/app/sign-in`, { method: "POST", headers, body, redirect: "manual" })
    ).text();
  };
  const rounds = await interleave<Record<string, Run>>({
    calm: () => wrk(pith, visits),
    "sign-ins": async () => {
      let isOver = false;
      const run = wrk(pith, visits).finally(() => (isOver = true));
      await Promise.all(
        Array.from({ length: 16 }, async () => {
          while (!isOver) await guessPassword();
        }),
      );
      return run;
    },
    "unknown addresses": async () => {
      const scan = wrk(pith, { ...FLAT_OUT, source: guesses, status: 404 });
      return (await Promise.all([wrk(pith, visits), scan]))[0];
    },
  });
  for (const name of ["calm", "sign-ins", "unknown addresses"]) {
    report(
      `${name}: redirects a second`,
      rounds.map((round) => round[name]?.rate ?? 0),
    );
    report(
      `${name}: 99th percentile, µs`,
      rounds.map((round) => round[name]?.p99 ?? 0),
    );
  }
}

export async function outage() {
  const pith = await startInstance(100_000, "PostgreSQL");
  const load = { ...FLAT_OUT, seconds: 3, source: visitsOf(linksOf(pith)) };
  const guess = async () => (await fetch(`${pith.url}/no-such-link`, { method: "HEAD" })).status;
  const rounds = await interleave({
    up: async () => ({ refusalMs: 0, rate: (await counted(pith, load)).rate }),
    down: async () => {
      pith.postgres?.crash();
      const began = performance.now();
      if ((await guess()) !== 503) throw new Error("An unknown address didn't get 503.");
      const [refusalMs, { rate }] = [performance.now() - began, await wrk(pith, load)];
      pith.postgres?.start();
      await until(async () => (await guess()) === 404);
      await drained(pith);
      return { refusalMs, rate };
    },
  });
  const clicks = Number(pith.sql("SELECT sum(clicks) FROM link_total")[0]);
  if (clicks !== (await metric(pith, REDIRECTS))) throw new Error("Clicks were lost in an outage.");
  report(
    "rate with PostgreSQL stopped, against running",
    rounds.map(({ up, down }) => down.rate / up.rate),
  );
  report(
    "ms to the first 503 for an unknown address",
    rounds.map(({ down }) => down.refusalMs),
    { most: 2000 },
  );
}
