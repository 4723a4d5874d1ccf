import { DATABASES, get, type Instance, startInstance } from "./instance";
import { interleave, median, report } from "./report";
import { stopEverything } from "./servers";

/** Each query, and the least that it must find. */
const QUERIES: Record<string, [string, number]> = {
  "first page": ["", 50],
  "first page by clicks": ["sort=-clicks", 50],
  "a word in 1 of 50": ["q=topic17", 50],
  "a word in 1 of 1,000": ["q=site123.example", 10],
  "two words of one link": ["q=report+/4711?", 1],
  "a word in no link": ["q=zeppelin", 0],
};

async function milliseconds(instance: Instance, [query, least]: [string, number]): Promise<number> {
  const times = [];
  for (let n = 0; n < 9; n++) {
    const began = performance.now();
    const page = await get(instance, `/api/v1/links?${query}`);
    times.push(performance.now() - began);
    if (JSON.parse(page).items.length < least) throw new Error(`${query} found too little.`);
  }
  return median(times);
}

export async function search() {
  for (const database of DATABASES) {
    const small = await startInstance(10_000, database);
    const large = await startInstance(1_000_000, database);
    for (const [name, query] of Object.entries(QUERIES)) {
      const rounds = await interleave({
        small: () => milliseconds(small, query),
        large: () => milliseconds(large, query),
      });
      const time = median(rounds.map(({ large }) => large)).toFixed(1);
      report(
        `${database}, ${name}: ${time} ms, against 10,000`,
        rounds.map(({ small, large }) => large / small),
        { most: 3 },
      );
    }
    await stopEverything();
  }
}
