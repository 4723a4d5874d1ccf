// What people and programs do during the soak, and what must hold of each meanwhile and at the end.

import { command, type Instance, signIn } from "./instance";
import { type Client, isAnswered, type Link, type Reply } from "./soak-client";
import { skewed } from "./wrk";

interface Use {
  /** Each is repeated with so many milliseconds between. */
  loops: { pause: number; step(): Promise<unknown> }[];
  /** Once the faults are over. */
  check?(): unknown;
}

/** For a link that needs no database, and so must work through every fault. */
function requireRedirect(client: Client, reply: Reply, status: number, to: string, what: string) {
  if (!isAnswered(reply)) return;
  client.require(reply.status === status, `${what} got ${reply.status}.`);
  client.require(reply.status !== status || reply.location === to, `${what} led to the wrong address.`);
}

function leaks(reply: Reply, link: Link): boolean {
  return (reply.location + reply.text).includes(new URL(link.url).host);
}

function plainLinks(client: Client): Use {
  const rows = client.steady.sql("SELECT id, code, destination FROM url ORDER BY code");
  const anyLink = (): Link => {
    const [id = "", code = "", url = ""] = rows[skewed(rows.length)] ?? [];
    return { id, path: `/${code}`, url };
  };
  const made: string[] = [];
  const visit = async () => {
    const link = anyLink();
    const node = client.anyNode();
    const reply = await client.visit(link, { node });
    requireRedirect(client, reply, 302, link.url, "A visit");
    const isFromSnapshot = node === client.victim && client.hasOnlyItsSnapshot;
    if (reply.status === 302 && isFromSnapshot) client.note("redirects after a start in an outage");
  };
  const work = async () => {
    const { status, text } = await client.api("POST", "links", { url: `https://a.example/${Math.random()}` });
    if (status === 201) {
      made.push(JSON.parse(text).id);
      client.note("links made");
    }
    await client.api("PATCH", `links/${anyLink().id}`, { title: `Title ${Math.random()}` });
    await client.api("GET", Math.random() < 0.5 ? "links?q=topic7" : "stats");
    await client.send(`/guess${Math.random()}`);
  };
  return {
    loops: [...Array.from({ length: 16 }, () => ({ pause: 5, step: visit })), { pause: 50, step: work }],
    check() {
      client.requireSome("redirects after a start in an outage", "links made");
      const kept = `SELECT count(*) FROM url JOIN link_total ON link_id = id WHERE id IN (${[0, ...made]})`;
      client.require(client.number(kept) === made.length, "A link that was answered is missing.");
    },
  };
}

async function forwardedPaths(client: Client): Promise<Use> {
  const link = await client.link("handbook", "https://handbook.example/pages", { forward_path: true });
  const step = async () => {
    const added = `/Team/${skewed(10_000)}`;
    const reply = await client.visit({ ...link, path: link.path + added });
    requireRedirect(client, reply, 302, link.url + added, "A forwarded path");
    if (reply.status === 302) client.note("paths forwarded");
  };
  return { loops: [{ pause: 50, step }], check: () => client.requireSome("paths forwarded") };
}

async function membersOnly(client: Client, cookie: string): Promise<Use> {
  const { steady } = client;
  const link = await client.link("payroll", "https://secret.example/", { visibility: "members" });
  command({ DATABASE_URL: steady.databaseUrl }, "user", "add", "outsider@example.com");
  const outsider = await signIn(steady, "outsider@example.com");
  const asMember = async () => {
    const reply = await client.visit(link, { headers: { cookie } });
    if (reply.status !== 503) requireRedirect(client, reply, 302, link.url, "A member");
    if (reply.status === 302) client.note("members let through");
  };
  const asOthers = async () => {
    const stranger = await client.send(link.path);
    const signedIn = await client.send(link.path, { headers: { cookie: outsider } });
    const preview = await client.send(`${link.path}+`, { headers: { cookie: outsider } });
    const hasLeaked = [stranger, signedIn, preview].some((reply) => leaks(reply, link));
    client.require(!hasLeaked, "An outsider learned where a members' link leads.");
    client.requireStatus(stranger, [302], "A stranger at a members' link");
    client.requireStatus(signedIn, [403], "An outsider at a members' link");
    if (signedIn.status === 403) client.note("outsiders refused");
  };
  return {
    loops: [asMember, asOthers].map((step) => ({ pause: 100, step })),
    check: () => client.requireSome("members let through", "outsiders refused"),
  };
}

async function confirmation(client: Client): Promise<Use> {
  const link = await client.link("ticket", "https://ticket.example/", { confirm: true });
  const step = async () => {
    const page = await client.send(link.path);
    client.require(!isAnswered(page) || page.status === 200, `A page with a button got ${page.status}.`);
    client.require(!leaks(page, link), "A link showed its destination before the press.");
    const press = page.text.match(/name="pith_press" value="(-?\d+)"/)?.[1];
    // Half only look, as a mail scanner does.
    if (!press || Math.random() < 0.5) return;
    const body = new URLSearchParams({ pith_press: press });
    const reply = await client.visit(link, { method: "POST", body });
    requireRedirect(client, reply, 303, link.url, "A press");
    if (reply.status === 303) client.note("presses");
  };
  return { loops: [{ pause: 50, step }], check: () => client.requireSome("presses") };
}

async function conversions(client: Client): Promise<Use> {
  const link = await client.link("checkout", "https://shop.example/", { track_conversions: true });
  const waiting: { clickId: string; number: number; acknowledgements: number }[] = [];
  const acknowledged = new Set<string>();
  let orders = 0;
  const click = async () => {
    const reply = await client.visit(link);
    if (!isAnswered(reply)) return;
    const clickId = reply.location.split("pith_id=")[1];
    client.require(Boolean(clickId), `A tracked visit got ${reply.status} with no click id.`);
    if (clickId) waiting.push({ clickId, number: orders++, acknowledgements: 0 });
  };
  // Each is sent until it has been acknowledged twice. Half have an external id, and half an idempotency key.
  const convert = async () => {
    const [order] = waiting;
    if (!order) return;
    const name = `order-${order.number}`;
    const sale = { click_id: order.clickId, name, amount: 100, currency: "EUR" };
    const reply = await (order.number % 2 === 0
      ? client.api("POST", "conversions", { ...sale, external_id: name })
      : client.api("POST", "conversions", sale, { headers: { "idempotency-key": name } }));
    client.requireStatus(reply, [200, 201, 409], "A conversion");
    if (reply.status === 422) waiting.shift();
    if (reply.status !== 200 && reply.status !== 201) return;
    if (!acknowledged.has(name)) client.note("conversions");
    acknowledged.add(name);
    if (++order.acknowledgements === 2) waiting.shift();
  };
  return {
    loops: [
      { pause: 400, step: click },
      { pause: 20, step: convert },
    ],
    check() {
      client.requireSome("conversions");
      const names = client.steady.sql("SELECT name FROM conversion").flat();
      const stored = new Set(names);
      client.require(stored.size === names.length, "A conversion was counted twice.");
      for (const name of acknowledged) client.require(stored.has(name), "A conversion was lost.");
    },
  };
}

async function takedowns(client: Client, cookie: string, seconds: number): Promise<Use> {
  const pause = 5_000;
  const targets: { link: Link; isTakenDown: boolean; refusedBy: Set<Instance> }[] = [];
  for (let n = 0; n <= (seconds * 1000) / pause; n++) {
    const link = await client.link(`doomed-${n}`, `https://spam${n}.example/`);
    targets.push({ link, isTakenDown: false, refusedBy: new Set() });
  }
  let begun = 0;
  const takeDown = async () => {
    const target = targets[begun];
    if (!target) return;
    begun++;
    const body = new URLSearchParams({ host: new URL(target.link.url).host });
    const sending = { method: "POST", body, headers: { cookie } };
    const reply = await client.send("/app/admin/links/takedowns", sending);
    target.isTakenDown = reply.status === 303 && reply.location.includes("takedowns");
    if (target.isTakenDown) client.note("takedowns");
  };
  // A node that was dead or cut off can't have heard of a takedown, so each is held to its own answers.
  const visit = async () => {
    const target = targets[begun - skewed(begun + 1)];
    if (!target) return;
    const node = client.anyNode();
    const reply = await client.visit(target.link, { node });
    client.requireStatus(reply, [302, 410], "A link that is being taken down");
    client.require(reply.status !== 302 || !target.refusedBy.has(node), "A takedown came back.");
    if (reply.status === 410) target.refusedBy.add(node);
  };
  const isStoppedEverywhere = async () => {
    for (const { link } of targets.filter((target) => target.isTakenDown))
      for (const node of client.nodes) if ((await client.visit(link, { node })).status !== 410) return false;
    return true;
  };
  return {
    loops: [
      { pause, step: takeDown },
      { pause: 10, step: visit },
    ],
    async check() {
      client.requireSome("takedowns");
      await client.settle("every takedown holds on both nodes", isStoppedEverywhere);
    },
  };
}

/** Each gives a tag of its own to a thousand links. */
export function bulkChanges(client: Client): Use & { begin(node: Instance): Promise<void> } {
  const size = 1_000;
  const all = client.steady.sql("SELECT link_id FROM link_total").flat();
  const accepted: string[] = [];
  let begun = 0;
  const begin = async (node: Instance) => {
    const first = (begun % Math.floor(all.length / size)) * size;
    const tag = `change-${begun++}`;
    const change = { ids: all.slice(first, first + size), action: { add_tags: [tag] } };
    const reply = await client.api("POST", "changes", change, { node });
    client.requireStatus(reply, [202], "A bulk change");
    if (reply.status === 202) accepted.push(tag);
    client.note(reply.status === 202 ? "bulk changes accepted" : "bulk changes cut short or refused");
  };
  const areDone = async () => client.number("SELECT count(*) FROM bulk_change WHERE NOT is_done") === 0;
  return {
    begin,
    loops: [{ pause: 20_000, step: () => begin(client.anyNode()) }],
    async check() {
      client.requireSome("bulk changes accepted");
      await client.settle("every bulk change is done", areDone);
      // One that got no answer may not have begun, but it can't end half way either.
      const tagged = client.steady.sql("SELECT name, count(*) FROM link_tag GROUP BY name");
      for (const [, links] of tagged) client.require(Number(links) === size, "A bulk change ended half way.");
      const tags = new Set(tagged.map(([name]) => name));
      for (const tag of accepted) client.require(tags.has(tag), "A bulk change that was accepted was lost.");
    },
  };
}

export async function everyUse(client: Client, seconds: number): Promise<Use[]> {
  const cookie = await signIn(client.steady);
  return [
    // It takes every link that there is so far.
    plainLinks(client),
    await forwardedPaths(client),
    await membersOnly(client, cookie),
    await confirmation(client),
    await conversions(client),
    await takedowns(client, cookie, seconds),
  ];
}
