// Single keys that move about the tree and act on a turn: the one under the map's cursor, or the one in focus.
//
// In the thread they work only after Escape. A click on a turn focuses it too, and typing then belongs to the message.

import { showNotice } from "../composer/notice.js";
import { giveUpOnEditor, holdsTyping, holdTyping } from "../composer/typing-ahead.js";
import { openDialog } from "../lib/dialog.js";
import { delegate, on } from "../lib/events.js";
import { isComposing } from "../lib/keys.js";
import { address } from "../lib/site.js";
import { tree } from "../map/tree.js";
import { closeDrawer } from "../place/panels.js";
import { place, turnElement } from "../place/place.js";
import { currentAnchor, isAtEnd } from "./scroll.js";

export const MOVES = { k: "parent", j: "child", h: "previous", l: "next" };
const ACTION_KEYS = ["e", "f", "m", "r", "s"];
const ARROWS = { ArrowUp: "k", ArrowDown: "j", ArrowLeft: "h", ArrowRight: "l" };

const map = document.getElementById("map");
const message = document.getElementById("message");
const thread = document.getElementById("thread");

// One promise, so that the keys that are pressed while it loads keep their order.
let actions;

export function focusOn(article) {
  if (!article) return;
  thread.classList.add("by-keys");
  article.focus({ preventScroll: true });
  article.scrollIntoView({ block: "nearest" });
}

async function act(turn, key, isOnMap) {
  // All but a star and a step happen in the chat, which a drawer covers.
  if (turn && "efrm".includes(key)) closeDrawer();
  if ("ef".includes(key)) holdTyping(true);
  actions ??= import("./turn-actions.js");
  return (await actions.catch(giveUp)).act(turn, key, isOnMap);
}

function giveUp() {
  giveUpOnEditor();
  throw new Error("The keys could not be loaded. Reload the page to try again.");
}

function workFor(event) {
  const { target } = event;
  if (event.altKey) return event.code === "KeyM" && !target.closest("dialog") && (() => act(null, "m"));
  if (event.key === "?")
    return !target.closest("input, textarea, select, dialog") && (() => openDialog(address("keys/")));
  if (holdsTyping() && target.matches("article, #map") && event.key.length === 1) {
    // It is typed there, and goes on to the editor or the fork.
    event.stopPropagation();
    return message.focus();
  }
  const isOnMap = target === map;
  if (!isOnMap && !target.matches(".by-keys article")) return null;
  if (event.key === "Escape") return !isOnMap && (() => message.focus());
  const turn = tree.turns.get(isOnMap ? map.dataset.cursor : target.dataset.turnId);
  const key = (!isOnMap && ARROWS[event.key]) || event.key.toLowerCase();
  return turn && (key in MOVES || ACTION_KEYS.includes(key)) && (() => act(turn, key, isOnMap));
}

// Captured, so that a key with a use here is not also typed into the message.
document.addEventListener(
  "keydown",
  async (event) => {
    const work = !event.ctrlKey && !event.metaKey && !isComposing(event) && workFor(event);
    if (!work) return;
    event.preventDefault();
    try {
      await work();
    } catch (error) {
      showNotice(error.message);
    }
  },
  { capture: true },
);

delegate("keydown", "#message", (_message, event) => {
  if (event.key !== "Escape" || isComposing(event)) return;
  focusOn(isAtEnd() ? [...thread.querySelectorAll("article")].at(-1) : turnElement(currentAnchor().turn));
});

// A regenerated reply takes the place of the turn that had the focus.
on("place:changed", () => {
  if (thread.matches(".by-keys") && document.activeElement === document.body)
    focusOn(turnElement(place().end));
});
document.addEventListener("pointerdown", () => thread.classList.remove("by-keys"));
message.addEventListener("focus", () => thread.classList.remove("by-keys"));
