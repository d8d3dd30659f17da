// The chat page. Each module attaches one behaviour.
import "./thread/swaps.js";
import "./composer/also.js";
import "./thread/announcer.js";
import "./thread/approvals.js";
import "./composer/attachments.js";
import "./place/commands.js";
import "./composer/composer.js";
import "./thread/connection.js";
import "./thread/copy.js";
import "./lib/dialog.js";
import "./thread/editor.js";
import "./first-use.js";
import "./lib/focus.js";
import "./lib/keys.js";
import "./lib/local-time.js";
import "./map/map.js";
import "./lib/menus.js";
import "./composer/meter.js";
import "./composer/missing-model.js";
import "./place/panels.js";
import "./thread/results.js";
import "./composer/setup.js";
import "./place/sidebar.js";
import "./thread/socket.js";
import "./thread/turn-keys.js";
import "./place/undo.js";
import { delegate } from "./lib/events.js";
import { address } from "./lib/site.js";
import { arrive } from "./place/navigation.js";

// Ctrl+K was pressed in Settings.
const sought = new URLSearchParams(location.hash.slice(1)).get("search");
if (sought !== null) history.replaceState(history.state, "", location.pathname + location.search);
arrive();
if (sought !== null) {
  document.getElementById("search-words").value = sought;
  document.getElementById("open-search").click();
}

// These come when they are first needed.
delegate("click", "[data-voice]", async (button, { detail }) => {
  // An iPhone lets a page speak only if it begins to within a tap.
  if (button.id !== "dictate") window.speechSynthesis?.speak(new SpeechSynthesisUtterance());
  if (detail < 2) (await import(`./voice/${button.dataset.voice}.js`)).toggle(button);
});
if (!CSS.supports("field-sizing: content")) import("./composer/growing.js");
// Plain HTTP has none, and a private window may refuse one. Nothing depends on it.
navigator.serviceWorker
  ?.register(address("static/js/service-worker.js"), { scope: address() })
  .catch(() => {});
