// The strategies against each other: how fast each makes links, and how often it collides.

import { type Instance, startInstance } from "./instance";
import { interleave, report } from "./report";
import { wrk } from "./wrk";

const VARIANTS: Record<string, Record<string, string>> = {
  random: {},
  hash: { PITH_CODES: "hash" },
  "hash-chain": { PITH_CODES: "hash-chain" },
  "salted-hash": { PITH_CODES: "salted-hash" },
  sequence: { PITH_CODES: "sequence" },
  "sequence with a key": { PITH_CODES: "sequence", PITH_SEQUENCE_KEY: "plum orchard" },
};
/** 36⁴ codes, of which these links fill 6%. At the default length, too few collide to count. */
const CROWDED = { PITH_CODE_LENGTH: "4", PITH_CODE_MAX_LENGTH: "4", PITH_CODE_BASE: "36" };
const LINKS = 100_000;

async function fill({ url, key }: Instance) {
  for (let made = 0; made < LINKS; made += 1000) {
    const links = Array.from({ length: 1000 }, (_, n) => ({ url: `https://shop.example/${made + n}` }));
    const request = { method: "POST", headers: { authorization: `Bearer ${key}` } };
    await (await fetch(`${url}/api/v1/links/bulk`, { ...request, body: JSON.stringify({ links }) })).text();
  }
}

export async function codes() {
  const runs: Record<string, () => Promise<number>> = {};
  for (const [name, settings] of Object.entries(VARIANTS)) {
    const crowded = await startInstance(1, "SQLite", { settings: { ...settings, ...CROWDED } });
    await fill(crowded);
    const [made = 0, retries = 0] = [
      "count(*) - 1 FROM url",
      "coalesce(sum(seen), 0) FROM code_collision",
    ].map((query) => Number(crowded.sql(`SELECT ${query}`)[0]));
    report(`${name}: retries per 1,000 links, when crowded`, [(retries * 1000) / LINKS]);
    report(`${name}: links refused, of 100,000`, [LINKS - made]);
    await crowded.stop();

    const pith = await startInstance(100_000, "SQLite", { settings });
    runs[name] = async () =>
      (await wrk(pith, { source: { key: pith.key }, seconds: 3, connections: 32, status: 201 })).rate;
  }
  const rounds = await interleave(runs);
  for (const name of Object.keys(VARIANTS)) {
    report(
      `${name}: new links a second`,
      rounds.map((round) => round[name] ?? Number.NaN),
    );
  }
}
