// Offers only the settings that the chosen model takes, and a way back from changes to a new chat's.
import { delegate, on } from "../lib/events.js";
import { place } from "../place/place.js";
import { shownDraft } from "./draft-store.js";
import { discardDraft, showDraft } from "./drafts.js";

function update() {
  for (const element of document.querySelectorAll("[data-needs]")) {
    const formId = element.closest("[data-setup]")?.dataset.setup ?? "composer";
    const { lacks = "" } = document.getElementById(formId).elements.model.selectedOptions[0].dataset;
    element.hidden = lacks.split(" ").includes(element.dataset.needs);
  }
  const tools = document.querySelector("[data-opens-setup]");
  const count = document.querySelectorAll("#new-setup [name=tools]:checked").length;
  tools?.replaceChildren(tools.firstElementChild, count ? ` ${count}` : "");
  if (document.querySelector("#composer [name=setup]")?.value) import("./next-setup.js");
  const reset = document.getElementById("reset-setup");
  if (reset) reset.hidden = !shownDraft(place().setupKey);
}

delegate("click", "[data-opens-setup]", () => {
  document.getElementById("new-setup").open = true;
  document.querySelector("#new-setup [name=tools]").focus();
});

delegate("click", "[data-next-setup]", async (button) => (await import("./next-setup.js")).press(button));

delegate("click", "#reset-setup", () => {
  discardDraft(place().setupKey);
  showDraft(place().setupKey);
  document.getElementById("setup-prompt").focus();
});

delegate("input", "select, #new-setup, [name=tools]", update);
on("draft:restored", update);
on("conversation:changed", update);
