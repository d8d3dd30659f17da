// Diagrams, saving a table and printing. Each is loaded when it is first needed.
import { delegate } from "../lib/events.js";

const places = document.getElementsByClassName("diagram");
let diagrams;

async function draw() {
  if (!places.length) return;
  // Once it is loaded there is no wait, so a drawing that is known is back before the next paint.
  diagrams ??= await import("../results/diagrams.js");
  diagrams.drawAll();
}

new MutationObserver(draw).observe(document.body, { childList: true, subtree: true });
draw();

delegate("click", "[data-save-table]", async (button) => (await import("../results/tables.js")).save(button));
delegate("click", "[data-print]", async (button) => (await import("../results/print.js")).printFrom(button));

document.addEventListener("keydown", (event) => {
  const isPrint = (event.ctrlKey || event.metaKey) && !event.shiftKey && !event.altKey && event.key === "p";
  const entry =
    isPrint &&
    (document.querySelector("dialog[open] [data-print]") ??
      document.querySelector("#chat-header [data-print]"));
  if (!entry) return;
  event.preventDefault();
  entry.click();
});
