// Tells a screen reader how the run stands, and what was picked. Sixteen replies are too many to read out.
import { element } from "../lib/elements.js";
import { on } from "../lib/events.js";
import { place } from "../place/place.js";

const KEPT_MS = 5000;

const standing = () => document.getElementById("grid-progress")?.dataset.says;

let said = standing();

function say(text) {
  const line = element("p", { dir: "auto" }, text);
  document.getElementById("announcer").append(line);
  setTimeout(() => line.remove(), KEPT_MS);
}

on("place:changed", () => {
  said = standing();
});
on("conversation:changed", () => {
  if (place().grid && standing() !== said) say(standing());
  said = standing();
});
on("command:accepted", ({ body }) => {
  const done = place().grid && { pick: "Picked", unpick: "Pick taken back" }[body.get("do")];
  if (done) say(done);
});
