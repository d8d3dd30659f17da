// Takes down the banner that offers Undo or Restore, once it no longer applies.
import { delegate, on } from "../lib/events.js";
import { place } from "./place.js";

const undo = document.getElementById("undo");

let conversation;

function clear() {
  undo.replaceChildren();
}

on("place:changed", () => {
  if (conversation !== place().conversation || undo.querySelector("[data-gone]")) clear();
  conversation = place().conversation;
});
on("command:accepted", ({ to, action }) => {
  const isUndone = action.endsWith("/mark/") && undo.querySelector("[data-undoes-mark]");
  if (to.conversation || isUndone) clear();
});
delegate("click", "#undo [data-dismiss]", clear);
