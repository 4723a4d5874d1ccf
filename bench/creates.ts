import { bytesOf, DATABASES, type Database, startInstance } from "./instance";
import { interleave, report } from "./report";
import { wrk } from "./wrk";

const TABLES = ["url", "url_search_data", "url_search_idx", "address", "link_total", "event"];

async function maker(database: Database) {
  const pith = await startInstance(100_000, database);
  const links = () => Number(pith.sql("SELECT count(*) FROM url")[0]);
  const bytesAtFirst = bytesOf(pith, TABLES);
  return async () => {
    const before = links();
    const run = await wrk(pith, { source: { key: pith.key }, seconds: 5, connections: 32, status: 201 });
    if (links() - before < run.requests) throw new Error("A link that was answered isn't in the database.");
    return { ...run, bytes: (bytesOf(pith, TABLES) - bytesAtFirst) / (links() - 100_000) };
  };
}

export async function creates() {
  const rounds = await interleave({ SQLite: await maker("SQLite"), PostgreSQL: await maker("PostgreSQL") });
  for (const database of DATABASES) {
    const each = (figure: "rate" | "cpu" | "bytes") => rounds.map((round) => round[database][figure]);
    report(`${database}: new links a second`, each("rate"), { least: database === "SQLite" ? 6000 : 2000 });
    report(`${database}: Pith's CPU µs a link`, each("cpu"));
    report(`${database}: bytes a link, with its event and indexes`, each("bytes").slice(-1), { most: 700 });
  }
}
