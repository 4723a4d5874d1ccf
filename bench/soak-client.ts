// Sends the soak's requests, and keeps the account of what was answered and what went wrong.

import type { Instance } from "./instance";
import { report } from "./report";
import { until } from "./servers";
import { AGENTS, skewed } from "./wrk";

export const BASE_PATH = process.env.BENCH_BASE_PATH ?? "";
/** In place of a status. A node that took no connection has done nothing, but one that hung up may have. */
const NOT_CONNECTED = -1;
const HUNG_UP = 0;
/** A job that a crash cut short waits two minutes for its claim to end, and then for its backoff. */
const LONGEST_SETTLING = 360_000;

export interface Reply {
  status: number;
  location: string;
  text: string;
}

export interface Link {
  id: string;
  path: string;
  url: string;
}

interface Sending {
  node?: Instance;
  method?: string;
  headers?: Record<string, string>;
  body?: string | URLSearchParams;
}

export function isAnswered({ status }: Reply): boolean {
  return status > HUNG_UP;
}

export class Client {
  readonly steady: Instance;
  readonly victim: Instance;
  readonly nodes: Instance[];
  /** The victim has started in the outage that is going on. */
  hasOnlyItsSnapshot = false;
  private readonly counts = new Map<string, number>();
  private readonly faults = new Map<string, number>();
  /** By the link's id. */
  private readonly clicks = new Map<string, { answered: number; unanswered: number }>();

  constructor(steady: Instance, victim: Instance) {
    this.steady = steady;
    this.victim = victim;
    this.nodes = [steady, victim];
  }

  note(what: string) {
    this.counts.set(what, (this.counts.get(what) ?? 0) + 1);
  }

  require(holds: boolean, fault: string) {
    if (!holds) this.faults.set(fault, (this.faults.get(fault) ?? 0) + 1);
  }

  /** A check that met nothing would pass whatever Pith did. */
  requireSome(...kinds: string[]) {
    for (const what of kinds) this.require(this.counts.has(what), `There were no ${what}.`);
  }

  /** For a request that needs the database, and so may get 503. */
  requireStatus(reply: Reply, statuses: number[], what: string) {
    const isRight = !isAnswered(reply) || [503, ...statuses].includes(reply.status);
    this.require(isRight, `${what} got ${reply.status}.`);
  }

  async settle(what: string, isDone: () => Promise<boolean>) {
    const deadline = Date.now() + LONGEST_SETTLING;
    await until(async () => Date.now() > deadline || isDone(), 250);
    this.require(Date.now() <= deadline, `It never came about that ${what}.`);
  }

  number(query: string): number {
    return Number(this.steady.sql(query)[0]);
  }

  anyNode(): Instance {
    return Math.random() < 0.5 ? this.steady : this.victim;
  }

  async send(path: string, { node = this.anyNode(), headers, ...rest }: Sending = {}): Promise<Reply> {
    try {
      const response = await fetch(node.url + BASE_PATH + path, {
        redirect: "manual",
        headers: { "user-agent": AGENTS[skewed(AGENTS.length)] ?? "", ...headers },
        ...rest,
      });
      const { status } = response;
      const route = path.replace(/\d+/g, "N");
      this.require(status < 500 || status === 503, `${rest.method ?? "GET"} ${route} got ${status}.`);
      return { status, location: response.headers.get("location") ?? "", text: await response.text() };
    } catch (error) {
      const isRefused = (error as { cause?: { code?: string } }).cause?.code === "ECONNREFUSED";
      return { status: isRefused ? NOT_CONNECTED : HUNG_UP, location: "", text: "" };
    }
  }

  api(method: string, path: string, body?: object, { node, headers }: Sending = {}): Promise<Reply> {
    const signed = { authorization: `Bearer ${this.steady.key}`, ...headers };
    return this.send(`/api/v1/${path}`, { node, method, body: JSON.stringify(body), headers: signed });
  }

  /** For setting up, before any fault. */
  async link(alias: string, url: string, controls: object = {}): Promise<Link> {
    const { status, text } = await this.api("POST", "links", { alias, url, ...controls });
    if (status !== 201) throw new Error(`Making /${alias} got ${status}: ${text}`);
    return { id: JSON.parse(text).id, path: `/${alias}`, url };
  }

  /** A visit that is a click if it is sent to the destination. One that goes by `send` must never count. */
  async visit(link: Link, sending: Sending = {}): Promise<Reply> {
    const reply = await this.send(link.path, sending);
    const clicks = this.clicks.get(link.id) ?? { answered: 0, unanswered: 0 };
    this.clicks.set(link.id, clicks);
    if (reply.location.startsWith(link.url)) clicks.answered++;
    if (reply.status === HUNG_UP) clicks.unanswered++;
    return reply;
  }

  /** Each link has the clicks that were answered, and beyond those only some that got no answer. */
  checkClicks() {
    const rows = this.steady.sql("SELECT link_id, clicks FROM link_total");
    const sum = { counted: 0, answered: 0, unanswered: 0 };
    for (const [id = "", total] of rows) {
      const counted = Number(total);
      const { answered, unanswered } = this.clicks.get(id) ?? { answered: 0, unanswered: 0 };
      this.require(counted >= answered, "A link has lost clicks that were answered.");
      this.require(counted <= answered + unanswered, "A link has clicks that nobody made.");
      sum.counted += counted;
      sum.answered += answered;
      sum.unanswered += unanswered;
    }
    const visits = this.number("SELECT sum(visits) FROM visit_block");
    this.require(visits === sum.counted, `${sum.counted} clicks are in totals, and ${visits} in statistics.`);
    report("clicks answered", [sum.answered]);
    report("visits with no answer", [sum.unanswered]);
    report("clicks counted beyond those answered", [sum.counted - sum.answered]);
  }

  conclude() {
    for (const [what, count] of this.counts) report(what, [count]);
    const faults = [...this.faults].map(([fault, times]) => `${times} × ${fault}`);
    if (faults.length > 0) throw new Error(faults.slice(0, 30).join("\n"));
  }
}
