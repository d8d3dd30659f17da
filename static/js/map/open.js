// Asks the page to open the path through a turn that was chosen on the map or the canvas.
import { announce } from "../lib/events.js";

export function openTurn(turn, { byPointer = false } = {}) {
  announce("map:opened");
  announce("map:chosen", { turn, byPointer });
}
