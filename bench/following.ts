import { setTimeout as sleep } from "node:timers/promises";
import { DATABASES, startInstance } from "./instance";
import { interleave, report } from "./report";
import { scratch, startPith } from "./servers";

/** How long an edit made through one server takes to reach the visitors of another. */
export async function following() {
  for (const database of DATABASES) {
    const editor = await startInstance(10_000, database);
    const other = await startPith({ PITH_DATA_DIR: scratch(), DATABASE_URL: editor.databaseUrl });
    const [id, code] = editor.sql("SELECT id, code FROM url LIMIT 1")[0] ?? [];
    const destination = async () =>
      (await fetch(`${other.url}/${code}`, { redirect: "manual" })).headers.get("location");
    const rounds = await interleave({
      wait: async () => {
        await sleep(Math.random() * 200);
        const url = `https://a.example/${Math.random()}`;
        const headers = { authorization: `Bearer ${editor.key}` };
        await fetch(`${editor.url}/api/v1/links/${id}`, {
          method: "PATCH",
          headers,
          body: JSON.stringify({ url }),
        });
        const began = performance.now();
        while ((await destination()) !== url) await sleep(5);
        return performance.now() - began;
      },
    });
    report(
      `${database}: ms until another server has an edit`,
      rounds.map(({ wait }) => wait),
      { most: 1000 },
    );
  }
}
