// nginx, with Pith under one path of its site.

import { spawn } from "node:child_process";
import { once } from "node:events";
import { writeFileSync } from "node:fs";
import { type AddressInfo, createServer } from "node:net";
import { join } from "node:path";
import { expect } from "@playwright/test";

async function freeAddress(): Promise<string> {
  const probe = createServer().listen(0, "127.0.0.1");
  await once(probe, "listening");
  const { port } = probe.address() as AddressInfo;
  await once(probe.close(), "close");
  return `127.0.0.1:${port}`;
}

/** Any other path is an error, which the browser's console then shows. */
export async function startNginx(folder: string, path: string) {
  const [front, back] = [await freeAddress(), await freeAddress()];
  const temporary = ["client_body", "proxy", "fastcgi", "uwsgi", "scgi"].map(
    (kind) => `${kind}_temp_path ${folder};`,
  );
  const config = `
    daemon off; master_process off; pid ${folder}/nginx.pid; events {}
    http {
      access_log off; ${temporary.join(" ")}
      server {
        listen ${front};
        location = /favicon.ico { return 204; }
        location / { return 500; }
        location ${path}/ {
          proxy_pass http://${back};
          proxy_set_header Host $http_host;
          proxy_set_header X-Forwarded-For $proxy_add_x_forwarded_for;
        }
      }
    }`;
  writeFileSync(join(folder, "nginx.conf"), config);
  const nginx = spawn("nginx", ["-e", "stderr", "-c", join(folder, "nginx.conf")], { stdio: "ignore" });
  await expect(() => fetch(`http://${front}/`)).toPass();
  return {
    settings: { PITH_LISTEN: back, PITH_BASE_URL: `http://${front}${path}` },
    stop: async () => void (await Promise.all([once(nginx, "exit"), nginx.kill()])),
  };
}
