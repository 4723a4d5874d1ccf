// What a long block list and other domains cost a redirect, and how long an admin waits in a wave of abuse.

import { drained, type Instance, signIn, startInstance } from "./instance";
import { interleave, report } from "./report";
import { residentBytes } from "./servers";
import { skewedVisits, wrk } from "./wrk";

const LINKS = 100_000;
const ENTRIES = 1_000_000;

async function asAdmin(pith: Instance) {
  const headers = { cookie: await signIn(pith) };
  return async (what: string, path: string, body?: FormData | URLSearchParams) => {
    const began = performance.now();
    const response = await fetch(`${pith.url}/app/${path}`, {
      method: body && "POST",
      body,
      headers,
      redirect: "manual",
    });
    await response.text();
    if (response.status >= 400) throw new Error(`${path} answered ${response.status}.`);
    if (what) report(`${what}: seconds`, [(performance.now() - began) / 1000]);
  };
}

/** A tenth are prefixes on the very hosts that the links lead to, so every redirect has its path looked at. */
function list(): FormData {
  const entry = (n: number) =>
    n % 10 ? `0.0.0.0 bad${n}.example` : `https://site${n % 997}.example/articles/bad${n}`;
  const form = new FormData();
  form.set("name", "Long");
  form.set("file", new Blob([Array.from({ length: ENTRIES }, (_, n) => entry(n)).join("\n")]), "hosts");
  return form;
}

/** The largest list that is allowed, uploaded again and again, one after another and then all at once. */
export async function lists() {
  const pith = await startInstance(1_000);
  const send = await asAdmin(pith);
  const upload = (round: number) => {
    const entry = (n: number) => `https://bad${n}.example/${round}/${String(n).padStart(32, "x")}`;
    const form = new FormData();
    form.set("name", "Largest");
    form.set("file", new Blob([Array.from({ length: 2_000_000 }, (_, n) => entry(n)).join("\n")]), "list");
    return send("", "admin/lists/upload", form);
  };
  for (const round of [1, 2, 3]) await upload(round);
  await Promise.all([4, 5, 6].map(upload));
  report("peak memory over six uploads of the largest list: MB", [residentBytes(pith, "VmHWM") / 1e6]);
}

export async function abuse() {
  const plain = await startInstance(LINKS);
  const guarded = await startInstance(LINKS);
  const send = await asAdmin(guarded);
  await send("loading a list of 1,000,000", "admin/lists/upload", list());
  await send("", "workspace/domains", new URLSearchParams({ host: "go.example" }));

  const source = skewedVisits(plain.sql("SELECT code FROM url ORDER BY code").flat());
  const visit = (pith: Instance) => async () => {
    const { rate } = await wrk(pith, { source, seconds: 3, connections: 64, status: 302 });
    return drained(pith).then(() => rate);
  };
  const rounds = await interleave({ plain: visit(plain), guarded: visit(guarded) });
  report(
    "redirects with that list and a second domain, against neither",
    rounds.map((round) => round.guarded / round.plain),
  );

  await send(
    "previewing a block on one host",
    "admin/domains/preview",
    new URLSearchParams({ domains: "site7.example" }),
  );
  await send(
    "previewing blocks on two",
    "admin/domains/preview",
    new URLSearchParams({ domains: "site7.example, site8.example" }),
  );
  await send("listing the blocked links, of which there are none", "admin/links?status=blocked");
  const tenth = { until: new Date(LINKS / 10 + 1).toISOString() };
  await send("taking down 10,000 links", "admin/links/takedowns", new URLSearchParams(tenth));
  const [stopped] = guarded.sql("SELECT count(*) FROM url WHERE disabled_by IS NOT NULL").flat();
  report("of which were stopped by then", [Number(stopped)]);
  await send("searching the audit log for what isn't there", "admin/audit?q=nothing");
}
