// A proxy with 200 ms of latency for forms, which notes what each one did.
import { once } from "node:events";
import { createServer, type IncomingMessage, request } from "node:http";
import type { AddressInfo } from "node:net";
import { buffer } from "node:stream/consumers";
import { setTimeout as sleep } from "node:timers/promises";

export interface Send {
  status: number;
  /** Where it led, or the secret that it showed. */
  result: string;
  /** The database afterwards. */
  state: string[];
}

export class SlowLine {
  target = "";
  sends: Send[] = [];
  url = "";
  /** Forms take turns, so that the state after each is its own. */
  turn: Promise<unknown> = Promise.resolve();
  private server = createServer(async (incoming, outgoing) => {
    try {
      const body = await buffer(incoming);
      const isForm = incoming.method === "POST" && !incoming.url?.startsWith("/app/fn/");
      const { answer, bytes } = await (isForm ? this.slowly(incoming, body) : this.pass(incoming, body));
      outgoing.writeHead(answer.statusCode ?? 0, answer.rawHeaders).end(bytes);
    } catch {
      outgoing.destroy();
    }
  });

  constructor(private state: () => Promise<string[]>) {}

  async open() {
    await once(this.server.listen(0, "127.0.0.1"), "listening");
    this.url = `http://127.0.0.1:${(this.server.address() as AddressInfo).port}`;
  }

  close() {
    this.server.close().closeAllConnections();
  }

  private async pass({ url, method, headers }: IncomingMessage, body: Buffer) {
    const sent = request(this.target + url, { method, headers, agent: false }).end(body);
    const [answer] = (await once(sent, "response")) as [IncomingMessage];
    return { answer, bytes: await buffer(answer) };
  }

  private async slowly(incoming: IncomingMessage, body: Buffer) {
    await sleep(100);
    const passed = this.turn.then(async () => {
      const { answer, bytes } = await this.pass(incoming, body);
      const secret = String(bytes).match(/class="card secret".*?<code>([^<]*)|pith_\w+/s)?.[0] ?? "";
      const result = answer.headers.location ?? secret;
      this.sends.push({ status: answer.statusCode ?? 0, result, state: await this.state() });
      return { answer, bytes };
    });
    this.turn = passed.catch(() => {});
    await passed;
    await sleep(100);
    return passed;
  }
}
