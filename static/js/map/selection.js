// The turns that are selected on the map, in the order that they were chosen.
import { announce, on } from "../lib/events.js";
import { tree } from "./tree.js";

export const selected = new Set();

function publish() {
  announce("map:selected", [...selected]);
}

export function toggleSelected(id) {
  if (!selected.delete(id)) selected.add(id);
  publish();
}

export function select(ids) {
  const before = selected.size;
  for (const id of ids) selected.add(id);
  if (selected.size !== before) publish();
}

function deselect(ids) {
  for (const id of ids) selected.delete(id);
  if (ids.length) publish();
}

on("map:deselect", () => deselect([...selected]));
on("map:tree", () => deselect([...selected].filter((id) => !tree.turns.has(id))));

// Captured, so that this Escape does not also close the drawer that the map is in.
document.addEventListener(
  "keydown",
  (event) => {
    if (event.key !== "Escape" || !selected.size || event.isComposing) return;
    const hasOwnUse = event.target.closest("dialog, #map-filter, #thread form");
    if (hasOwnUse || document.querySelector(".menu:popover-open")) return;
    event.stopPropagation();
    deselect([...selected]);
  },
  { capture: true },
);
