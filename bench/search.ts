import { DATABASES, get, type Instance, startInstance } from "./instance";
import { interleave, median, report } from "./report";
import { stopEverything } from "./servers";

const QUERIES = {
  "first page": "",
  "first page by clicks": "sort=-clicks",
  "a word in 1 of 50 links": "q=topic17",
  "a word in 1 of 1,000 links": "q=site123.example",
  "two words of one link": "q=report+/4711?",
  "a word in no link": "q=zeppelin",
};

async function milliseconds(instance: Instance, query: string): Promise<number> {
  const times = [];
  for (let n = 0; n < 15; n++) {
    const began = performance.now();
    await get(instance, `/api/v1/links?${query}`);
    times.push(performance.now() - began);
  }
  return median(times);
}

export async function search() {
  for (const database of DATABASES) {
    const [small, large] = [await startInstance(10_000, database), await startInstance(1_000_000, database)];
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
