export const ROUNDS = Number(process.env.BENCH_ROUNDS ?? 7);

export function median(values: number[]): number {
  return values.toSorted((a, b) => a - b)[Math.floor(values.length / 2)] ?? Number.NaN;
}

/** Runs each measurement once a round, so that a slow spell of the machine falls on all alike. */
export async function interleave<T extends object>(
  runs: { [K in keyof T]: () => Promise<T[K]> },
): Promise<T[]> {
  const rounds: T[] = [];
  for (let round = 0; round < ROUNDS; round++) {
    const results = {} as T;
    for (const name of Object.keys(runs) as (keyof T)[]) results[name] = await runs[name]();
    rounds.push(results);
  }
  return rounds;
}

type Target = { least: number } | { most: number };

export function report(what: string, values: number[], target?: Target) {
  const show = (value: number) => value.toLocaleString("en", { maximumSignificantDigits: 3 });
  const middle = median(values);
  const range = values.length > 1 ? `[${show(Math.min(...values))}–${show(Math.max(...values))}]` : "";
  let verdict = "";
  if (target) {
    const [isMet, bound] =
      "least" in target
        ? [middle >= target.least, `≥ ${target.least}`]
        : [middle <= target.most, `≤ ${target.most}`];
    verdict = `${isMet ? "meets" : "MISSES"} ${bound}`;
  }
  console.log(`  ${what.padEnd(58)}${show(middle).padStart(9)}  ${range.padEnd(20)}${verdict}`.trimEnd());
}
