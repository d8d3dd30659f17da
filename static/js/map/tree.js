// The open conversation's whole tree, for the map and the keys. It is fetched once, and then sent only changes.
// "map:tree" is announced when its turns change, and "map:place" when the tab moves within it.
import { announce, on } from "../lib/events.js";
import { request } from "../lib/http.js";
import { place } from "../place/place.js";

const RETRY_MS = 3000;

export const tree = {
  conversation: null,
  // By id. `connect` gives each its `parent`, `children` and `labels`, and the map adds more.
  turns: new Map(),
  // Parents come before their children.
  ordered: [],
  roots: [],
  branches: 0,
  // From a note's id to the ids of its sources, which may have gone.
  sources: new Map(),
  // The turn that the tab is at, the ends of the paths that it shows, and every turn on those.
  here: null,
  ends: [],
  open: new Set(),
  // The first model on the open path. Only others are worth a badge.
  usualModel: "",
};

let labels = [];
// Infinite until the first outline arrives, as changes alone make no tree.
let revision = Number.POSITIVE_INFINITY;
// The changes that have arrived since the latest fetch began, while it is under way.
let meanwhile = null;

// The child is the one on the open path, or else the one that goes straight. Siblings are in the pager's order.
export function relativeOf(turn, relation) {
  if (relation === "parent") return turn.parent;
  if (relation === "child")
    return turn.children.find((child) => tree.open.has(child)) ?? turn.onward ?? turn.children.at(-1);
  const siblings = turn.parent?.children ?? tree.roots;
  return siblings[siblings.indexOf(turn) + { previous: -1, next: 1 }[relation]];
}

function clear() {
  tree.turns = new Map();
  tree.sources = new Map();
  tree.branches = 0;
  labels = [];
}

function merge(outline) {
  if (outline.revision < revision) return;
  revision = outline.revision;
  labels = outline.labels;
  tree.branches = outline.branches;
  for (const [
    id,
    parentId,
    sequence,
    changedAt,
    role,
    status,
    model,
    preview,
    starred,
    isAside,
    changesSetup,
  ] of outline.rows) {
    if (changedAt < tree.turns.get(id)?.changedAt) continue;
    const marks = { starred, isAside, changesSetup };
    tree.turns.set(id, { id, parentId, sequence, changedAt, role, status, model, preview, ...marks });
  }
  for (const [note, source] of outline.links)
    tree.sources.set(note, (tree.sources.get(note) ?? new Set()).add(source));
}

async function load() {
  const changes = [];
  meanwhile = changes;
  let outline;
  try {
    outline = JSON.parse(await request(`${place().base}outline/`));
  } catch ({ cause: status }) {
    if (status !== 404) setTimeout(() => meanwhile === changes && load(), RETRY_MS);
    return;
  }
  if (meanwhile !== changes) return;
  meanwhile = null;
  clear();
  revision = 0;
  for (const each of [outline, ...changes]) merge(each);
  publish();
}

function connect() {
  const all = [...tree.turns.values()].sort((a, b) => a.sequence - b.sequence);
  tree.ordered = [];
  tree.roots = [];
  // A child's sequence number is always above its parent's.
  for (const turn of all) {
    turn.parent = tree.turns.get(turn.parentId) ?? null;
    if (turn.parentId && !turn.parent) {
      // Its parent is being restored, and the outline that holds them both is on its way.
      tree.turns.delete(turn.id);
      continue;
    }
    turn.children = [];
    turn.labels = [];
    (turn.parent?.children ?? tree.roots).push(turn);
    tree.ordered.push(turn);
  }
  for (const label of labels) tree.turns.get(label.tip)?.labels.push(label);
}

function locate() {
  const { focus, ends } = place();
  tree.ends = ends;
  tree.here = focus ?? tree.ends[0] ?? null;
  tree.open = new Set();
  tree.usualModel = "";
  for (const id of tree.ends) {
    for (let turn = tree.turns.get(id); turn && !tree.open.has(turn); turn = turn.parent) {
      tree.open.add(turn);
      if (id === tree.ends[0]) tree.usualModel = turn.model || tree.usualModel;
    }
  }
}

function publish() {
  connect();
  locate();
  announce("map:tree");
}

on("place:changed", () => {
  // A grid has no map, which would name the models of a blind one.
  const conversation = place().grid ? null : place().conversation;
  if (conversation === tree.conversation) locate();
  else {
    tree.conversation = conversation;
    revision = Number.POSITIVE_INFINITY;
    meanwhile = null;
    clear();
    announce("map:reset");
    publish();
    if (conversation) load();
  }
  announce("map:place");
});

on("tree:changed", (changes) => {
  meanwhile?.push(changes);
  merge(changes);
  publish();
});

on("tree:replaced", load);
