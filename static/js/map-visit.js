// Takes the chat to a turn that was chosen on the map or the canvas.
import { isTouch } from "./device.js";
import { hasDraft } from "./drafts.js";
import { on } from "./events.js";
import { visit } from "./navigation.js";
import { turnUrl } from "./place.js";

on("map:chosen", ({ turn, byPointer }) => {
  // People click a branch and then type.
  if (byPointer && !isTouch) document.getElementById("message").focus();
  visit(turnUrl(turn.id, { fork: hasDraft(turn.id) }));
});
