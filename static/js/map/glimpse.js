// A longer look at the turn under the pointer or the keyboard cursor.
import { on } from "../lib/events.js";
import { request } from "../lib/http.js";
import { speakerOf } from "./words.js";

const PAUSE_MS = 350;
const GAP = 8;
const glimpse = document.getElementById("glimpse");
const [heading, body] = glimpse.children;

let wanted = null;

// `source` is the widget that it describes, and `bounds` gives the rectangle to stand beside.
export function showGlimpse(turn, { source, bounds, words = "" }) {
  if (wanted?.id === turn.id) return;
  hideGlimpse();
  const thisGlimpse = { id: turn.id, source, timer: setTimeout(fetchAndShow, PAUSE_MS) };
  wanted = thisGlimpse;

  async function fetchAndShow() {
    const address = `${glimpse.dataset.turns}${turn.id}/glimpse/?${new URLSearchParams({ q: words })}`;
    const text = await request(address).then(
      (answer) => JSON.parse(answer).text,
      () => turn.preview,
    );
    const beside = wanted === thisGlimpse && bounds();
    if (!beside?.width) return;
    heading.textContent = [speakerOf(turn), turn.model].filter(Boolean).join(" · ");
    body.textContent = text || "No text";
    glimpse.showPopover();
    standBeside(beside);
    source.setAttribute("aria-describedby", glimpse.id);
  }
}

export function hideGlimpse() {
  if (!wanted) return;
  clearTimeout(wanted.timer);
  wanted.source.removeAttribute("aria-describedby");
  wanted = null;
  glimpse.togglePopover(false);
}

function standBeside({ left, top, bottom }) {
  const { offsetWidth: width, offsetHeight: height } = glimpse;
  const fitsLeft = left >= width + 2 * GAP;
  const belowOrAbove = bottom + height + 2 * GAP < innerHeight ? bottom + GAP : top - height - GAP;
  const within = (start, room) => `${Math.max(GAP, Math.min(start, room - GAP))}px`;
  glimpse.style.left = within(fitsLeft ? left - width - GAP : left, innerWidth - width);
  glimpse.style.top = within(fitsLeft ? top : belowOrAbove, innerHeight - height);
}

on("map:place", hideGlimpse);
document.addEventListener("pointerdown", hideGlimpse, { capture: true });
document.addEventListener("keydown", hideGlimpse, { capture: true });
