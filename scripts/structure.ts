// Checks the shape that docs/architecture.md describes, which the compiler doesn't know of.

import { readFileSync } from "node:fs";
import { join } from "node:path";
import { type Module, modulesIn, rustFilesIn } from "./imports";

/** Lowest first. Those on one line don't import each other. */
const LAYERS: Record<string, string[]> = {
  service: [
    "clock secret spreadsheet",
    "error tasks",
    "download ids outgoing pasted zone",
    "storage",
    "access",
    "identity",
    "rules",
    "domains",
    "links",
    "redirect",
    "statistics",
    "features",
    "runtime",
  ],
  app: ["paths", "web", "islands", "ui", "pages", "router"],
  server: [
    "assets logging metrics scheduling time_limit",
    "api shlink yourls",
    "http",
    "settings",
    "commands",
  ],
};

/** What only some parts of `service` may name. Backups and `doctor` go through every table alike. */
const CONFINED = [
  {
    what: "shards",
    pattern: /\b(Keys|Shard|is_sharded|shards|shard)\b/,
    to: /^(storage|links\/tables|links\/lookup|redirect\/resolve|features\/machines)\b/,
  },
  {
    what: "the tables of links",
    pattern:
      /\b(custom_url|link_tag|link_total)\b|\b(url|address)::(Entity|Column|Model)|(FROM|JOIN|UPDATE) (url|address)\b/,
    to: /^(links|storage\/shards|features\/backup|runtime\/doctor)\b/,
    inStringsToo: true,
  },
];
const CRATES = ["app", "domain", "frontend", "migrations", "server", "service"];
const WIDTH = Number(/max_width = (\d+)/.exec(readFileSync("rustfmt.toml", "utf8"))?.[1]);

function* layerFaults(modules: Module[], layers: string[]): Generator<string> {
  const rank = (name: string) => layers.findIndex((line) => line.split(" ").includes(name));
  for (const { file, path, imports } of modules) {
    const [own] = path;
    if (own === undefined) continue;
    if (rank(own) < 0) yield `${file}: ${own} has no place among the layers in scripts/structure.ts`;
    for (const [layer, part] of imports) {
      if (layer !== undefined && layer !== own && rank(layer) >= rank(own)) {
        yield `${file}: ${own} imports ${layer}, which isn't below it`;
      }
      if (own === "features" && layer === own && path.length > 1 && part !== path[1]) {
        yield `${file}: one feature imports another, ${part}`;
      }
    }
  }
}

/** Among the files and folders of each folder, no folder may lead back to itself. */
function* cycles(modules: Module[]): Generator<string> {
  const edges = new Map<string, Set<string>>();
  for (const { path, imports } of modules) {
    for (const target of imports) {
      const fork = path.findIndex((part, at) => part !== target[at]);
      if (fork < 0 || fork >= target.length) continue;
      const [from = "", to = ""] = [path, target].map((it) => it.slice(0, fork + 1).join("/"));
      edges.set(from, (edges.get(from) ?? new Set()).add(to));
    }
  }
  for (const { file, path } of modules.filter((it) => it.file.endsWith("/mod.rs"))) {
    const folder = path.join("/");
    // A map's iterator also visits what is added meanwhile, so this finds the shortest way back.
    const ways = new Map([[folder, folder]]);
    for (const [from, way] of ways) {
      if (edges.get(from)?.has(folder)) {
        yield `${file}: an import cycle, ${way} → ${folder}`;
        break;
      }
      for (const to of edges.get(from) ?? []) if (!ways.has(to)) ways.set(to, `${way} → ${to}`);
    }
  }
}

function* leaks(modules: Module[]): Generator<string> {
  for (const { file, path, code } of modules) {
    for (const { what, pattern, to, inStringsToo } of CONFINED) {
      const found = pattern.exec(inStringsToo ? readFileSync(file, "utf8").replace(/\/\/.*/g, "") : code);
      if (found && !to.test(path.join("/"))) yield `${file}: it names ${what} (${found[0]})`;
    }
  }
}

/** rustfmt passes over macros, long strings and comments. */
function* longLines(folder: string): Generator<string> {
  for (const file of rustFilesIn(folder).map((name) => join(folder, name))) {
    for (const [at, line] of readFileSync(file, "utf8").split("\n").entries()) {
      if ([...line].length > WIDTH) yield `${file}:${at + 1}: longer than ${WIDTH} characters`;
    }
  }
}

const faults = new Set(CRATES.flatMap((crate) => [...longLines(crate)]));
for (const [crate, layers] of Object.entries(LAYERS)) {
  const modules = modulesIn(`${crate}/src`);
  const confined = crate === "service" ? leaks(modules) : [];
  for (const fault of [...layerFaults(modules, layers), ...cycles(modules), ...confined]) faults.add(fault);
}
for (const fault of faults) console.error(fault);
process.exitCode = faults.size > 0 ? 1 : 0;
