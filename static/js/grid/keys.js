// Arrows move between the grid's cells, headings and feet, and single keys act on the one in focus.
//
// A click focuses a cell too, and letters then belong to the message. So they act only after a key has led here.
import { delegate } from "../lib/events.js";
import { isComposing } from "../lib/keys.js";
import { unclamp } from "./clamping.js";

const STEPS = { ArrowUp: [-1, 0], ArrowDown: [1, 0], ArrowLeft: [0, -1], ArrowRight: [0, 1] };
const AS_ARROWS = { k: "ArrowUp", j: "ArrowDown", h: "ArrowLeft", l: "ArrowRight" };
const PAGE_ROWS = 5;

const message = document.getElementById("message");

let isByKeys = false;
let lastId = null;

const stopsIn = (element) => [...element.querySelectorAll("[data-stop]")];
const within = (items, index) => items[Math.max(0, Math.min(index, items.length - 1))];

function focusOn(stop) {
  isByKeys = true;
  stop?.focus({ preventScroll: true, focusVisible: true });
  // Headings and feet stay on screen, so only their column has to be brought into view.
  stop?.scrollIntoView({ block: "nearest", inline: "nearest" });
}

function stepFor(key, isToTheEdge) {
  const far = Number.MAX_SAFE_INTEGER;
  const edges = isToTheEdge ? { Home: [-far, 0], End: [far, 0] } : { Home: [0, -far], End: [0, far] };
  return { ...STEPS, ...edges, PageUp: [-PAGE_ROWS, 0], PageDown: [PAGE_ROWS, 0] }[key];
}

function move(stop, [down, across]) {
  const rows = [...document.querySelectorAll("#grid [role=row]")];
  const row = stop.closest("[role=row]");
  const column = stopsIn(row).indexOf(stop);
  focusOn(within(stopsIn(within(rows, rows.indexOf(row) + down)), column + across));
}

function workFor({ target, key, ctrlKey, metaKey }, stop) {
  const hasModifier = ctrlKey || metaKey;
  // Code and tables scroll by the arrows, and a menu has its own.
  const isOurs = target === stop || (target.matches("button, a") && !stop.querySelector(":popover-open"));
  if (!isOurs) return null;
  if (key === "Escape") return () => (target === stop ? message.focus() : focusOn(stop));
  const letter = isByKeys && !hasModifier && key.length === 1 && key.toLowerCase();
  const step = stepFor(AS_ARROWS[letter] ?? key, hasModifier);
  if (step) return () => move(stop, step);
  if (key === "Enter" && target === stop && stop.querySelector("[data-unclamps]:not([hidden])"))
    return () => unclamp(stop);
  const control = letter && stop.querySelector(`[data-key="${CSS.escape(letter)}"]`);
  // A key that would act on another cell must not start a message here.
  return control ? () => control.click() : /^[pcr]$/.test(letter) && (() => {});
}

function firstInView() {
  const { top } = document.querySelector(".grid__heads").getBoundingClientRect();
  const cells = [...document.querySelectorAll(".grid__row [data-stop]")];
  return cells.find(
    (cell) => cell.getBoundingClientRect().top > top && cell.getBoundingClientRect().left >= 0,
  );
}

// Captured, so that a key with a use here is not also typed into the message.
document.addEventListener(
  "keydown",
  (event) => {
    const { target, key } = event;
    if (!document.getElementById("grid") || event.altKey || isComposing(event)) return;
    if (key === "Tab") isByKeys = true;
    const stop = target.closest("#grid [data-stop]");
    const isComingIn = target === message ? key === "Escape" : target.id === "grid" && key in STEPS;
    const work = isComingIn
      ? () => focusOn(document.getElementById(lastId) ?? firstInView())
      : stop && !event.shiftKey && workFor(event, stop);
    if (!work) return;
    event.preventDefault();
    event.stopPropagation();
    if (!event.repeat || !/^[pcr]$/i.test(key)) work();
  },
  { capture: true },
);

document.addEventListener("pointerdown", () => {
  isByKeys = false;
});
delegate("focusin", "#grid [data-stop]", ({ id }) => {
  lastId = id;
});
