// Taking C++ and Rust names apart: to search them, and to tell functions of one short name apart.
"use strict";

// Where the function's own name starts, after the scopes that it is in.
function ownNameStart(name) {
  let start = 0;
  for (let at = 0, depth = 0; at < name.length && !name.startsWith("operator", start); at++) {
    depth += "<(".includes(name[at]) - (">)".includes(name[at]) && name[at - 1] !== "-");
    const opensGenerics = name[at + 2] === "<" && !name.startsWith("<impl ", at + 2);
    if (depth === 0 && name.startsWith("::", at) && !opensGenerics) start = at + 2;
  }
  return start;
}

// Without scopes, template arguments and parameters.
function ownName(name) {
  const own = name.slice(ownNameStart(name));
  return /^operator\(\)|^operator[^(]*|^[^<([:]+/.exec(own)?.[0] ?? own;
}

const searchText = (fn) => (fn.searchText ??= [fn.name, fullName(fn), symbolOf(fn), baseName(fn.path)].join("\n").toLowerCase());

function holdsInOrder(text, pieces) {
  let from = 0;
  return pieces.every((piece) => {
    const at = text.indexOf(piece, from);
    from = at + piece.length;
    return at >= 0;
  });
}

// Whether `text`, in lower case, holds every word of the query. Anything may stand at a word's "::", so that
// "Hasher::write" finds "<Sip as Hasher>::write".
function matcher(query) {
  const words = query.toLowerCase().split(/\s+/).map((word) => word.split(/(?=::)/));
  return (text) => words.every((pieces) => holdsInOrder(text, pieces));
}

// The functions that match, the closest first, and of equally close ones the heaviest.
function searchFunctions(typed) {
  const query = typed.trim();
  const matches = matcher(query);
  const wanted = ownName(query);
  const scopes = query.slice(0, ownNameStart(query)).match(/\w+/g) ?? [];
  const [lowerQuery, lowerWanted] = [query.toLowerCase(), wanted.toLowerCase()];
  function distance(fn) {
    const own = ownName(fn.name);
    const lowerOwn = own.toLowerCase();
    const hasScopes = scopes.every((scope) => fn.name.split(/\W+/).includes(scope));
    return [
      [fn.name, fullName(fn), symbolOf(fn)].includes(query) || fn.name.startsWith(`${query}(`),
      own === wanted && fn.name.includes(query) && hasScopes,
      own === wanted && hasScopes,
      lowerOwn === lowerWanted,
      lowerOwn.startsWith(lowerWanted),
      fn.name.toLowerCase().includes(lowerQuery),
      true,
    ].indexOf(true);
  }
  return sorted(byWeight(functions.filter((fn) => matches(searchText(fn)))), distance, false);
}

// A mangled symbol is one long word.
const LONGEST_WORD_START = 12;

let namesakes;

// The words of `own` at which it parts from each of `others`.
function partingWords(own, others) {
  const starts = new Set();
  for (const other of others) {
    if (other === own) continue;
    let at = 0;
    while (own[at] === other[at]) at++;
    for (const parting = at; /\w/.test(own[at - 1] ?? "") && parting - at < LONGEST_WORD_START;) at--;
    starts.add(at);
  }
  return [...starts].sort((a, b) => a - b).map((at) => /^[\s,]*(\W?[\w:.]*)/.exec(own.slice(at))[1]).join(" … ");
}

// What tells a function from those with the same short name and source, such as a template's other instances.
function distinction(fn) {
  const key = (each) => `${each.name}\n${each.path}`;
  namesakes ??= Map.groupBy(functions, key);
  const others = namesakes.get(key(fn)).filter((other) => other !== fn);
  if (!others.length) return "";
  const spell = [fullName, (each) => each.module, symbolOf].find((way) => others.every((other) => way(other) !== way(fn)));
  return spell ? partingWords(spell(fn), others.map(spell)) : `no. ${fn.id}`;
}
