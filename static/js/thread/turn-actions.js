// What the keys of turn-keys.js do. Each waits for the one before it.

import { giveUpOnEditor, holdTyping } from "../composer/typing-ahead.js";
import { announce } from "../lib/events.js";
import { request } from "../lib/http.js";
import { address } from "../lib/site.js";
import { relativeOf, tree } from "../map/tree.js";
import { afterMoves, forkAt, visit } from "../place/navigation.js";
import { place, turnElement, turnUrl } from "../place/place.js";
import { focusOn, MOVES } from "./turn-keys.js";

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

export function act(turn, key, isOnMap) {
  const work = async (reached) => {
    if (key in MOVES) return step(reached, key, isOnMap);
    const result = await ACTIONS[key](reached);
    return key === "m" ? result : reached;
  };
  return inTurn(turn ?? endTurn(), work, isOnMap);
}

async function step(turn, key, isOnMap) {
  // Up and sideways, a continued reply is left from its first piece.
  const [firstPiece] = (!isOnMap && key !== "j" && turnElement(turn.id)?.dataset.pieces?.split(" ")) || [];
  const next = relativeOf(tree.turns.get(firstPiece) ?? turn, MOVES[key]);
  if (next && isOnMap) announce("map:move", next);
  else if (next) focusOn(await articleOf(next));
  return next || turn;
}
