// Reads which modules of a crate import which, from source that rustfmt has laid out.

import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";

/** The path of a module below its crate's root. */
type Path = string[];

export interface Module {
  file: string;
  path: Path;
  /** Without comments, and with empty strings. */
  code: string;
  /** The modules that define what it names. */
  imports: Path[];
}

const COMMENT_OR_LITERAL = /\/\/.*|\br(#*)"[\s\S]*?"\1|"(?:\\[\s\S]|[^"\\])*"|'(?:\\.|[^'\\])'/g;
const INLINE_MODULE = /^(?:pub\S* )?mod \w+ \{$[\s\S]*?^\}$/gm;

export function rustFilesIn(folder: string): string[] {
  return readdirSync(folder, { recursive: true, encoding: "utf8" }).filter((name) => name.endsWith(".rs"));
}

export function modulesIn(folder: string): Module[] {
  const modules = new Map<string, Module>();
  for (const name of rustFilesIn(folder).filter((it) => it !== "main.rs")) {
    const file = join(folder, name);
    const path = name.split(/\/|\.rs$/).filter((part) => !["", "mod", "lib"].includes(part));
    const code = readFileSync(file, "utf8").replace(COMMENT_OR_LITERAL, (it) => (it[0] === "/" ? "" : '""'));
    modules.set(path.join("/"), { file, path, code, imports: [] });
  }

  /** Follows a path, and the re-exports on its way, to the module that defines it. */
  function resolve(from: Path, [first, ...rest]: Path): Path {
    if (first === undefined) return from;
    if (first === "crate") return resolve([], rest);
    if (first === "super") return resolve(from.slice(0, -1), rest);
    if (modules.has([...from, first].join("/"))) return resolve([...from, first], rest);
    const passedOn = usesIn(modules.get(from.join("/"))?.code ?? "").find((use) => use.at(-1) === first);
    return passedOn && isInCrate(from, passedOn) ? resolve(from, passedOn) : from;
  }

  function isInCrate(from: Path, [first = ""]: Path): boolean {
    return ["crate", "super"].includes(first) || modules.has([...from, first].join("/"));
  }

  for (const module of modules.values()) {
    // In an inline module, `super` is the file itself.
    const code = module.code.replace(INLINE_MODULE, (inline) => inline.replaceAll(/\bsuper::/g, "self::"));
    const inline = [...code.replace(/\buse [^;]+;/g, "").matchAll(/\b(?:crate|super)(?:::\w+)+/g)];
    const named = [...usesIn(code), ...inline.map(([path]) => path.split("::"))];
    module.imports = named.filter((it) => isInCrate(module.path, it)).map((it) => resolve(module.path, it));
  }
  return [...modules.values()];
}

function usesIn(code: string): Path[] {
  return [...code.matchAll(/\buse ([^;]+);/g)].flatMap(([, tree = ""]) => flatten(tree));
}

/** `a::{b, c::d}` is `a::b` and `a::c::d`. */
function flatten(tree: string): Path[] {
  const innermost = /([\w:]*)\{([^{}]*)\}/;
  const spread = (_: string, prefix: string, list: string) =>
    list
      .split(",")
      .map((item) => prefix + item.trim())
      .filter((it) => it !== prefix)
      .join(",");
  if (innermost.test(tree)) return flatten(tree.replace(innermost, spread));
  return tree.split(",").map((item) =>
    item
      .trim()
      .replace(/ as \w+|::self\b/g, "")
      .split("::"),
  );
}
