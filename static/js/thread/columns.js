// Each column scrolls by itself, and follows its own end until the reader goes elsewhere.
import { on } from "../lib/events.js";
import { place } from "../place/place.js";

const NEAR_END_PIXELS = 24;

// By a column's scroller: the end that it showed last, and whether it follows.
const states = new WeakMap();

function distanceToEnd(scroller) {
  return scroller.scrollHeight - scroller.scrollTop - scroller.clientHeight;
}

function follow(scroller) {
  if (states.get(scroller)?.following) scroller.scrollTop = scroller.scrollHeight;
}

const resizing = new ResizeObserver((entries) => {
  for (const { target } of entries) follow(target.parentElement);
});

function watch() {
  resizing.disconnect();
  const following = document.querySelector("#columns[data-latest]") !== null;
  for (const [index, scroller] of document.querySelectorAll(".column__scroller").entries()) {
    const end = place().columns[index];
    const before = states.get(scroller)?.end;
    const hasGrown = before && scroller.querySelector(`#turn-${before}`);
    if (before !== end && (following || !hasGrown)) {
      states.set(scroller, { end, following });
      if (before) scroller.scrollTop = 0;
    } else states.get(scroller).end = end;
    follow(scroller);
    resizing.observe(scroller.firstElementChild);
  }
}

on("place:changed", watch);
watch();

document.addEventListener(
  "scroll",
  ({ target }) => {
    const state = states.get(target);
    if (!state) return;
    const distance = distanceToEnd(target);
    if (target.scrollTop < state.top && distance > 1) state.following = false;
    else if (target.scrollTop > state.top && distance <= NEAR_END_PIXELS)
      state.following = !target.querySelector("[data-more=later]");
    state.top = target.scrollTop;
  },
  { capture: true },
);

// Turns that load above must not push the column down.
on("htmx:before:swap", ({ ctx }) => {
  const scroller = ctx.sourceElement?.closest(".column [data-more='']")?.closest(".column__scroller");
  if (scroller) ctx.column = { scroller, distance: distanceToEnd(scroller) };
});
on("htmx:after:swap", ({ ctx: { column } }) => {
  if (column) column.scroller.scrollTop += distanceToEnd(column.scroller) - column.distance;
});
