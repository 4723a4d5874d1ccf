import { DATABASES, type Database, startInstance } from "./instance";
import { interleave, report } from "./report";
import { wrk } from "./wrk";

async function maker(database: Database) {
  const pith = await startInstance(100_000, database);
  const links = () => Number(pith.sql("SELECT count(*) FROM url")[0]);
  return async () => {
    const before = links();
    const run = await wrk(pith, { source: { key: pith.key }, seconds: 5, connections: 32, status: 201 });
    if (links() - before < run.requests) throw new Error("A link that was answered isn't in the database.");
    return run;
  };
}

export async function creates() {
  const rounds = await interleave({ SQLite: await maker("SQLite"), PostgreSQL: await maker("PostgreSQL") });
  for (const database of DATABASES) {
    report(
      `${database}: new links a second`,
      rounds.map((round) => round[database].rate),
      { least: 2000 },
    );
    report(
      `${database}: Pith's CPU µs a link`,
      rounds.map((round) => round[database].cpu),
    );
  }
}
