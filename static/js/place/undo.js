// Takes down the banner that offers Undo or Restore, once it no longer applies.
import { delegate, on } from "../lib/events.js";
import { request } from "../lib/http.js";
import { place } from "./place.js";

const undo = document.getElementById("undo");

let checkedRevision = 0;

function clear() {
  undo.replaceChildren();
}

// Another tab may have restored or erased what it offers.
async function check(revision) {
  const banner = undo.querySelector("[data-while]");
  if (!banner || revision === checkedRevision || !Number.isFinite(revision)) return;
  const { holds } = JSON.parse(await request(banner.dataset.while));
  checkedRevision = revision;
  if (!holds) banner.remove();
}

on("place:changed", ({ from }) => {
  const isLeft = from.conversation !== place().conversation && !undo.querySelector("[data-arrives]");
  if (isLeft || undo.querySelector("[data-gone]")) clear();
  undo.querySelector("[data-arrives]")?.removeAttribute("data-arrives");
});
on("command:accepted", ({ to, action }) => {
  const isUndone = action.endsWith("/mark/") && undo.querySelector("[data-undoes-mark]");
  if (to.ends.length || isUndone || action.endsWith("/restore/")) clear();
});
on("sidebar:revision", (revision) => check(revision).catch(() => {}));
delegate("click", "#undo [data-dismiss]", clear);
