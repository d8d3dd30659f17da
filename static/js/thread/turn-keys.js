// Single keys that move about the tree and act on a turn: the one under the map's cursor, or the one in focus.
//
// In the thread they work only after Escape. A click on a turn focuses it too, and typing then belongs to the message.

import { showNotice } from "../composer/notice.js";
import { giveUpOnEditor, holdsTyping, holdTyping } from "../composer/typing-ahead.js";
import { openDialog } from "../lib/dialog.js";
import { announce, delegate, on } from "../lib/events.js";
import { request } from "../lib/http.js";
import { isComposing } from "../lib/keys.js";
import { address } from "../lib/site.js";
import { relativeOf, tree } from "../map/tree.js";
import { afterMoves, forkAt, visit } from "../place/navigation.js";
import { closeDrawer } from "../place/panels.js";
import { place, turnElement, turnUrl } from "../place/place.js";
import { currentAnchor, isAtEnd } from "./scroll.js";

const MOVES = { k: "parent", j: "child", h: "previous", l: "next" };
const ARROWS = { ArrowUp: "k", ArrowDown: "j", ArrowLeft: "h", ArrowRight: "l" };

const map = document.getElementById("map");
const message = document.getElementById("message");
const thread = document.getElementById("thread");

// The turn that the keys so far lead to, while any of them is waiting for the server.
let arriving = null;

// The map may not have a new reply yet.
const endTurn = () => tree.turns.get(place().end) ?? { id: place().end, children: [] };

// Whatever started a move, a key waits for it. If that took its turn off the screen, the focus is on the end.
function inTurn(turn, work, isOnMap) {
  const mine = (arriving ?? Promise.resolve(turn)).then(async (reached) => {
    await afterMoves();
    return work(isOnMap || turnElement(reached.id) ? reached : endTurn());
  });
  const forget = () => {
    if (arriving === mine) arriving = null;
  };
  arriving = mine;
  mine.then(forget, forget);
  return mine;
}

async function articleOf({ id }, options) {
  if (!turnElement(id)) await visit(turnUrl(id), options);
  return turnElement(id);
}

function focusOn(article) {
  if (!article) return;
  thread.classList.add("by-keys");
  article.focus({ preventScroll: true });
  article.scrollIntoView({ block: "nearest" });
}

async function press(turn, key) {
  const button = (await articleOf(turn, { draftMoves: "model" }))?.querySelector(`[data-key=${key}]`);
  if (button) button.click();
  else if (key === "e") giveUpOnEditor();
}

async function goToMainLine() {
  const wasOnTurn = thread.matches(".by-keys:focus-within");
  if (place().conversation) await visit(`${place().base}main/`);
  if (wasOnTurn) focusOn(turnElement(place().end));
  return endTurn();
}

const ACTIONS = {
  f({ id }) {
    holdTyping(false);
    return forkAt(turnUrl(id));
  },
  e: (turn) => press(turn, "e"),
  r: (turn) => press(turn, "r"),
  async s(turn) {
    const starred = !turn.starred;
    await request(address(`turns/${turn.id}/mark/`), {
      method: "POST",
      body: new URLSearchParams({ starred }),
    });
    // The next key may come before the map hears of it.
    turn.starred = starred;
  },
  m: goToMainLine,
};

function act(turn, key, isOnMap) {
  // All but a star happen in the chat, which a drawer covers.
  if (key !== "s") closeDrawer();
  if ("ef".includes(key)) holdTyping(true);
  const work = async (reached) => {
    const result = await ACTIONS[key](reached);
    return key === "m" ? result : reached;
  };
  return inTurn(turn, work, isOnMap);
}

async function step(turn, key, isOnMap) {
  // Up and sideways, a continued reply is left from its first piece.
  const [firstPiece] = (!isOnMap && key !== "j" && turnElement(turn.id)?.dataset.pieces?.split(" ")) || [];
  const next = relativeOf(tree.turns.get(firstPiece) ?? turn, MOVES[key]);
  if (next && isOnMap) announce("map:move", next);
  else if (next) focusOn(await articleOf(next));
  return next || turn;
}

function workFor(event) {
  const { target } = event;
  if (event.altKey)
    return event.code === "KeyM" && !target.closest("dialog") && (() => inTurn(endTurn(), goToMainLine));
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
  if (turn && key in MOVES) return () => inTurn(turn, (reached) => step(reached, key, isOnMap), isOnMap);
  return turn && key in ACTIONS && (() => act(turn, key, isOnMap));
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
