// Which rows the map has, where its cursor is, and what is scrolled into view.
import { draftKeys } from "../composer/draft-store.js";
import { on } from "../lib/events.js";
import { loadStyles } from "../lib/styles.js";
import { draw } from "./drawing.js";
import { layOut } from "./layout.js";
import { ROW_HEIGHT } from "./lines.js";
import { startsColumn } from "./order.js";
import { selected } from "./selection.js";
import { tree } from "./tree.js";

await loadStyles("map");

export const map = document.getElementById("map");
export const view = { rows: [], lanes: 0, cursor: null, isSelecting: false };
// `matches` is a set of turns, or null when nothing is asked for. filter.js fills it in, once that has loaded.
export const filter = { matches: null, words: "", findAgain() {} };

const untouched = () => ({ collapsed: new Set(), unfolded: new Set(), listed: new Set() });
// A filter has its own, so that nothing collapsed earlier hides a match, and clearing it restores the map.
const shapes = { whole: untouched(), filtered: untouched() };
const shape = () => (filter.matches ? shapes.filtered : shapes.whole);
const knownColumns = new Set();
let lastHere = tree.here;
// The id of the turn that the cursor was last sent to, which has a row whatever would hide it.
let visited = null;
// The tab can be at a turn that the tree has yet to hear of, or move while the map is hidden.
let mustGoHere = true;
let mustReveal = false;

export function rowWithKey(key) {
  return view.rows.find((row) => row.key === key);
}

export function moveCursor(row, { reveal = true } = {}) {
  view.cursor = row;
  mustReveal = reveal;
  redraw();
}

export function moveCursorToTurn(turn) {
  visited = turn.id;
  update(turn);
  moveCursor(rowWithKey(turn.id));
}

export function setExpanded(row, isExpanded) {
  const { collapsed, unfolded } = shape();
  if (row.run) for (const { id } of row.run) unfolded[isExpanded ? "add" : "delete"](id);
  else collapsed[isExpanded ? "delete" : "add"](row.turn.id);
  view.cursor = row;
  update();
}

export function listTakes(row, isListed) {
  shape().listed[isListed ? "add" : "delete"](row.turn.takes.key);
  visited = null;
  view.cursor = row;
  update();
}

// Asking about every turn would read the browser's storage 40,000 times in a big tree.
function draftedIds() {
  return draftKeys().map((key) => key.replace(/^edit:/, ""));
}

// The row itself if it is still there, or else the one for the nearest turn above, or for that turn's takes.
function successorOf({ key, turn }) {
  const same = rowWithKey(key);
  if (same) return same;
  const rowOf = new Map();
  for (const row of view.rows) for (const { id } of row.run ?? [row.turn]) rowOf.set(id, row);
  for (let nearest = turn; nearest; nearest = nearest.parent) {
    const row = rowOf.get(nearest.id) ?? rowOf.get(tree.turns.get(nearest.id)?.takes?.shown[0]?.id);
    if (row) return row;
  }
}

// Rows come and go above the view.
function rowToHoldStill() {
  const offset = view.cursor?.index * ROW_HEIGHT - map.scrollTop;
  if (offset >= 0 && offset < map.clientHeight) return view.cursor;
  return map.scrollTop > 0 && view.rows[Math.floor(map.scrollTop / ROW_HEIGHT)];
}

// An experiment's columns each come as one row, or they would bury the branches that their person wrote.
function collapseNewColumns() {
  for (const turn of tree.ordered) {
    if (!startsColumn(turn) || knownColumns.has(turn.id)) continue;
    knownColumns.add(turn.id);
    if (!tree.open.has(turn)) shapes.whole.collapsed.add(turn.id);
  }
}

function update(sought = null) {
  const here = mustGoHere && tree.turns.get(tree.here);
  const { scrollTop } = map;
  const anchor = rowToHoldStill();
  const kept = new Set([tree.here, visited, ...tree.ends, ...selected, ...draftedIds()]);
  view.rows = layOut(tree, { ...shape(), kept, visited, sought: sought ?? here }, filter.matches);
  view.lanes = view.rows.reduce((most, row) => Math.max(most, row.lane), 0);
  view.cursor =
    (here && rowWithKey(here.id)) || (view.cursor && successorOf(view.cursor)) || view.rows[0] || null;
  map.firstElementChild.style.height = `${view.rows.length * ROW_HEIGHT}px`;
  const shift = anchor ? (successorOf(anchor)?.index ?? anchor.index) - anchor.index : 0;
  if (shift) map.scrollTop = scrollTop + shift * ROW_HEIGHT;
  if (here) mustGoHere = false;
  if (here && here === view.cursor?.turn) mustReveal = true;
  redraw();
}

export function redraw() {
  if (mustReveal && view.cursor && map.clientHeight) {
    mustReveal = false;
    const top = view.cursor.index * ROW_HEIGHT;
    const lowest = top + 2 * ROW_HEIGHT - map.clientHeight;
    map.scrollTop = Math.min(Math.max(map.scrollTop, lowest), top - ROW_HEIGHT);
  }
  draw(map, view, filter.matches);
}

function goToFirstMatch() {
  const first = view.rows.find((row) => !row.run && filter.matches.has(row.turn));
  map.scrollTop = 0;
  if (first) moveCursor(first);
}

on("map:reset", () => {
  shapes.whole = untouched();
  knownColumns.clear();
  view.cursor = null;
});
on("map:place", () => {
  // Loading the same place again must not take the cursor from someone who is using it.
  mustGoHere ||= tree.here !== lastHere;
  if (tree.here !== lastHere) visited = null;
  lastHere = tree.here;
  update();
});
on("map:filtered", () => {
  shapes.filtered = untouched();
  visited = null;
  mustGoHere = !filter.matches;
  update();
  if (filter.matches) goToFirstMatch();
});
on("map:matches", () => {
  const hadNone = !view.rows.length;
  update();
  if (hadNone) goToFirstMatch();
});
on("map:tree", () => {
  filter.findAgain();
  collapseNewColumns();
  update();
});
on("map:selected", () => update());
on("drafts:changed", redraw);
map.addEventListener("scroll", redraw);
new ResizeObserver(redraw).observe(map);
collapseNewColumns();
update();
