// What a plain chat does not need. Each comes when it is first wanted, and starts from the page as it then is.
import { draftKeys, withSync } from "./composer/draft-store.js";
import { delegate, on } from "./lib/events.js";

const askAbout = document.getElementById("ask-about");
const thread = document.getElementById("thread");

const asked = new Set();

function load(path) {
  if (!asked.has(path)) import(path);
  asked.add(path);
}

function loadForThread() {
  if (thread.querySelector(".column")) load("./thread/columns.js");
  if (thread.querySelector("a[data-quote]")) load("./thread/passages.js");
}

for (const name of ["place:changed", "thread:extended", "conversation:changed"]) on(name, loadForThread);

document.addEventListener("selectionchange", () => {
  if (!getSelection().isCollapsed) load("./thread/passages.js");
});
// A drag that passes over the button must not end on it.
thread.addEventListener("mousedown", () => askAbout.toggleAttribute("inert", true));
document.addEventListener("mouseup", () => askAbout.toggleAttribute("inert", false));

delegate("click", "[data-drafts-from]", async (button) =>
  (await import("./thread/notes.js")).draftNote(button),
);

// The list of drafts that are not on screen comes with the script that exchanges them.
const exchange = () => document.hidden || withSync((sync) => sync.exchange());
for (const name of ["focus", "online", "visibilitychange"]) addEventListener(name, exchange);
if (document.querySelector("#other-drafts[data-on-server]") || draftKeys().length) exchange();
on("drafts:changed", () => withSync(() => {}));
