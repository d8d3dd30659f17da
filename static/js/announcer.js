// Reads a reply to a screen reader once, when it has ended. Its stream is in no live region.
import { on } from "./events.js";
import { shownEnds, turnElement } from "./place.js";

const SPOKEN =
  ".turn__body > .prose, .outcome > span, .outcome.soft, .approval:not(.approval--decided) .grow";
// Left there, it would be met a second time by someone reading down the page.
const KEPT_MS = 5000;

const announcer = document.getElementById("announcer");

const awaited = new Set();
let endsBeforeAsking = null;

function say(text) {
  const line = Object.assign(document.createElement("p"), { textContent: text, dir: "auto" });
  announcer.append(line);
  setTimeout(() => line.remove(), KEPT_MS);
}

function wordsOf(turn) {
  // biome-ignore lint/performance/useDomNodeTextContent: textContent would run paragraphs and cells together
  return [...turn.querySelectorAll(SPOKEN)].map((each) => each.innerText).join("\n");
}

function check() {
  for (const id of new Set([...awaited, ...shownEnds()])) {
    const turn = turnElement(id);
    if (turn?.dataset.status === "streaming") awaited.add(id);
    else if (awaited.delete(id) && turn?.dataset.role === "assistant") say(wordsOf(turn));
  }
}

// A quick reply has ended before the page first shows it.
on("command:accepted", ({ action }) => {
  if (/\/(send|edit|regenerate|continue|ask)\/$/.test(action)) endsBeforeAsking = shownEnds();
});
on("place:changed", () => {
  for (const id of shownEnds()) if (endsBeforeAsking?.includes(id) === false) awaited.add(id);
  endsBeforeAsking = null;
  check();
});
new MutationObserver(check).observe(document.getElementById("thread"), {
  subtree: true,
  attributeFilter: ["data-status"],
});
