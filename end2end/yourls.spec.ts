import { execFileSync } from "node:child_process";
import { join } from "node:path";
import { click, test } from "./rig";

test.use({ settings: { PITH_FETCH_TITLES: "false" } });

for (const client of ["yourls", "pyourls3"]) {
  test(`PyPI's ${client} works with Pith`, async ({ admin: _, pith }) => {
    const key = pith.run("key", "add", "admin@example.com");
    execFileSync("python3", [join(import.meta.dirname, "yourls_clients.py"), client, pith.url, key], {
      env: { PATH: process.env.PATH, PYTHONPATH: join(import.meta.dirname, "../.tools/python") },
    });
    await click(pith, "menu");
  });
}
