// Back, Forward and a reload come to the same part of a grid.
import { delegate, on } from "../lib/events.js";
import { STORED } from "../lib/site.js";
import { place } from "../place/place.js";

const ROWS = ".grid__row, .grid__table > [data-held]";

const nameFor = (grid) => `${STORED}grid:${grid}`;

// A row further down than the page came with is still on its way.
let awaited = null;

function remember() {
  const grid = document.getElementById("grid");
  if (!grid) return;
  const { top } = grid.getBoundingClientRect();
  const rows = [...grid.querySelectorAll(ROWS)];
  const row = rows.findIndex((each) => each.getBoundingClientRect().bottom > top);
  const offset = rows[row]?.getBoundingClientRect().top - top;
  sessionStorage.setItem(nameFor(place().grid), JSON.stringify({ row, offset, left: grid.scrollLeft }));
}

function returnTo(position) {
  const grid = document.getElementById("grid");
  const row = grid?.querySelectorAll(ROWS)[position?.row];
  awaited = row?.matches("[data-held]") ? position : null;
  if (!row) return grid?.scrollTo(0, 0);
  const below = row.getBoundingClientRect().top - grid.getBoundingClientRect().top;
  grid.scrollTo(position.left, grid.scrollTop + below - position.offset);
}

const restore = () => returnTo(JSON.parse(sessionStorage.getItem(nameFor(place().grid))));

on("place:moving", remember);
addEventListener("pagehide", remember);
on("place:changed", ({ from }) => from.grid !== place().grid && restore());
on("htmx:after:settle", ({ task }) => awaited && task.target.matches(".grid__row") && returnTo(awaited));
for (const type of ["wheel", "pointerdown", "keydown"])
  addEventListener(type, () => {
    awaited = null;
  });
restore();

// The row that this tab has just asked for may come before the command's answer, or after it.
let rowsBeforeSending = null;

function showNewRow() {
  const rows = document.querySelectorAll(ROWS);
  if (rowsBeforeSending === null || rows.length <= rowsBeforeSending) return;
  rowsBeforeSending = null;
  const grid = document.getElementById("grid");
  grid.scrollTop = grid.scrollHeight;
}

document.getElementById("composer").addEventListener("submit", () => {
  rowsBeforeSending = document.querySelectorAll(ROWS).length || null;
});
on("notice:shown", () => {
  rowsBeforeSending = null;
});
on("htmx:after:settle", showNewRow);

// So may a new column. Its foot is drawn last, and a blind grid, where it has no one place, has none.
const countFeet = () => document.querySelectorAll(".grid__foot").length;
let feetBeforeAdding = null;

function showNewColumn() {
  if (feetBeforeAdding === null || countFeet() <= feetBeforeAdding) return;
  feetBeforeAdding = null;
  // On a phone each row scrolls by itself.
  for (const each of document.querySelectorAll("#grid, .grid__heads, .grid__cells, .grid__feet"))
    each.scrollLeft = each.scrollWidth;
}

delegate("submit", "#add-variant", () => {
  feetBeforeAdding = countFeet() || null;
});
on("place:moving", () => {
  feetBeforeAdding = null;
});
on("htmx:after:settle", showNewColumn);
