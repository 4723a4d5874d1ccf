// Databases full of links, and Pith running on them.

import { execFileSync } from "node:child_process";
import { createHash } from "node:crypto";
import { copyFileSync, existsSync, renameSync } from "node:fs";
import { join } from "node:path";
import {
  BINARY,
  FOLDER,
  newPostgres,
  onBothCores,
  type Postgres,
  type Server,
  scratch,
  startPith,
  until,
} from "./servers";

export const DATABASES = ["SQLite", "PostgreSQL"] as const;
export type Database = (typeof DATABASES)[number];

export interface Instance extends Server {
  key: string;
  folder: string;
  databaseUrl: string;
  postgres?: Postgres;
  sql(query: string): string[][];
}

export const PASSWORD = "plum orchard lantern ferry";
const DIGITS = "0123456789abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ";

/** The rows that making links would leave, but for their events. SQL is many times quicker than the API. */
function filling(links: number, database: Database): string {
  const digit = (place: number) => `substr('${DIGITS}', CAST(value / ${62 ** place} % 62 + 1 AS INT), 1)`;
  return `
    CREATE TEMP TABLE made AS
    WITH RECURSIVE counter (n) AS (SELECT CAST(1 AS BIGINT) UNION ALL SELECT n + 1 FROM counter WHERE n < ${links})
    SELECT n, n * 64 + value % 62 AS id, value % 62 AS shard, ${[5, 4, 3, 2, 1, 0].map(digit).join(" || ")} AS code,
      'site' || (n % 997) || '.example' AS host, 'Report ' || (n * 7919 % 1000003) || ' on topic' || (n % 50) AS title
    FROM (SELECT n, n * 35104476161 % ${62 ** 6} AS value FROM counter) AS numbered;
    CREATE TEMP VIEW link AS
      SELECT *, 'https://' || host || '/articles/' || n || '?utm_source=newsletter' AS destination FROM made;
    INSERT INTO url (id, shard, workspace_id, account_id, domain_id, code, destination, destination_hash, host, title,
      title_source, search_text, created_at, updated_at, added_at)
    SELECT id, shard, 1, 1, 1, code, destination, n, host, title, 'person', lower(code || ' ' || title || ' ' || destination), n, n, n
    FROM link;
    INSERT INTO address SELECT 1, code, shard, NULL, 1, id, false FROM made ORDER BY code;
    INSERT INTO link_total SELECT id, 1, 0, 0, 0, NULL, NULL, NULL, 0, 0, false, NULL FROM made;
    ${database === "SQLite" ? `UPDATE link_number SET last = ${links}` : `SELECT setval('link_number', ${links}); VACUUM ANALYZE`};`;
}

function sqlOn(target: string): Instance["sql"] {
  const psql = join(process.env.POSTGRES_BIN ?? "", "psql");
  const [program, ...words] = target.startsWith("postgres:")
    ? [psql, "-qAt", "-v", "ON_ERROR_STOP=1", target]
    : ["sqlite3", "-bail", "-cmd", ".timeout 60000", target];
  return (input) => {
    const output = execFileSync(program ?? "", words, { input, encoding: "utf8", maxBuffer: 1 << 29 });
    return output
      .trimEnd()
      .split("\n")
      .map((row) => row.split("|"));
  };
}

export function command(env: Record<string, string>, ...words: string[]): string {
  return execFileSync(BINARY, words, { env, input: PASSWORD, encoding: "utf8" }).trim();
}

/** Filled once for each schema, and copied for each run. */
function sqliteFile(links: number, isSearchable: boolean): string {
  const folder = scratch();
  const file = join(folder, "pith.db");
  command({ PITH_DATA_DIR: folder }, "user", "add", "admin@example.com", "--admin");
  const unindexed = isSearchable ? "" : "DROP TRIGGER url_search_insert; DROP TRIGGER url_search_update;";
  const fill = `PRAGMA journal_mode = OFF; PRAGMA cache_size = -1000000; ${unindexed} ${filling(links, "SQLite")} PRAGMA journal_mode = WAL;`;
  const recipe = createHash("sha256")
    .update(sqlOn(file)(".schema") + fill)
    .digest("hex");
  const kept = join(FOLDER, `${recipe.slice(0, 16)}.db`);
  if (!existsSync(kept)) {
    sqlOn(file)(fill);
    renameSync(file, kept);
  }
  copyFileSync(kept, file);
  execFileSync("sync", [file]);
  return folder;
}

export async function startInstance(
  links: number,
  database: Database = "SQLite",
  { isSearchable = true, settings: extra = {} as Record<string, string> } = {},
): Promise<Instance> {
  const folder = database === "SQLite" ? sqliteFile(links, isSearchable) : scratch();
  const postgres = database === "PostgreSQL" ? newPostgres() : undefined;
  // A million links are all cached only with more than the default, which ten million are given.
  const cache = links === 1_000_000 ? "512" : "256";
  const settings = {
    PITH_CACHE_MB: cache,
    PITH_DATA_DIR: folder,
    PITH_TRUSTED_PROXIES: "127.0.0.1",
    DATABASE_URL: postgres?.start() ?? `sqlite://${join(folder, "pith.db")}`,
    ...extra,
  };
  const sql = sqlOn(settings.DATABASE_URL.replace("sqlite://", ""));
  if (database === "PostgreSQL") {
    command(settings, "user", "add", "admin@example.com", "--admin");
    sql(`${filling(links, database)} CHECKPOINT;`);
  }
  const key = command(settings, "key", "add", "admin@example.com", "--scope", "admin");
  const instance = {
    ...(await startPith(settings)),
    key,
    folder,
    databaseUrl: settings.DATABASE_URL,
    sql,
    postgres,
  };

  // The filter is complete once a guess no longer costs a lookup.
  await until(async () => {
    const before = await metric(instance, "pith_cache_lookups_total");
    await (await fetch(`${instance.url}/guess-${Date.now()}`)).text();
    return (await metric(instance, "pith_cache_lookups_total")) === before;
  }, 250);
  await onBothCores(instance, () =>
    until(async () => (await metric(instance, "pith_snapshot_whole")) !== 0, 250),
  );
  return instance;
}

/** Gives their cookie. */
export async function signIn({ url }: Server, email = "admin@example.com"): Promise<string> {
  const body = new URLSearchParams({ email, password: PASSWORD });
  const response = await fetch(`${url}/app/sign-in`, { method: "POST", body, redirect: "manual" });
  return response.headers
    .getSetCookie()
    .map((line) => line.split(";")[0])
    .join("; ");
}

export async function get({ url, key }: Instance, path: string): Promise<string> {
  const response = await fetch(url + path, { headers: { authorization: `Bearer ${key}` } });
  if (!response.ok) throw new Error(`${path} answered ${response.status}.`);
  return response.text();
}

export async function metric(instance: Instance, series: string): Promise<number> {
  const line = (await get(instance, "/api/metrics"))
    .split("\n")
    .find((line) => line.startsWith(`${series} `));
  return Number(line?.split(" ")[1]);
}

export function drained(instance: Instance): Promise<void> {
  return until(async () => (await metric(instance, "pith_journal_backlog_bytes")) === 0, 50);
}

/** Has the job that would come within half a minute fold every visit into the summaries now. */
export async function folded({ sql }: Instance): Promise<void> {
  const job = "task LIKE '%merge_visits%'";
  const left = `SELECT (SELECT count(*) FROM visit_block WHERE NOT is_folded) + count(node) FROM job WHERE ${job}`;
  await until(async () => {
    if (Number(sql(left)[0]) === 0) return true;
    sql(`UPDATE job SET run_at = 0 WHERE ${job} AND node IS NULL`);
    return false;
  }, 250);
}

/** With their indexes. */
export function bytesOf({ postgres, sql }: Instance, tables: string[]): number {
  const names = tables.map((table) => `'${table}'`).join();
  const query = postgres
    ? `SELECT sum(pg_total_relation_size(oid)) FROM pg_class WHERE relname IN (${names})`
    : `SELECT sum(pgsize) FROM sqlite_schema JOIN dbstat('main', 1) USING (name) WHERE tbl_name IN (${names})`;
  return Number(sql(query)[0]);
}
