// Offers only the settings that the chosen model takes.
import { delegate, on } from "../lib/events.js";

function update() {
  for (const element of document.querySelectorAll("[data-needs]")) {
    const formId = element.closest("[data-setup]")?.dataset.setup ?? "composer";
    const { lacks = "" } = document.getElementById(formId).elements.model.selectedOptions[0].dataset;
    element.hidden = lacks.split(" ").includes(element.dataset.needs);
  }
  const tools = document.querySelector("[data-opens-setup]");
  const count = document.querySelectorAll("#new-setup [name=tools]:checked").length;
  if (tools) tools.textContent = `Tools ${count || ""}`.trim();
}

delegate("click", "[data-opens-setup]", () => {
  document.getElementById("new-setup").open = true;
  document.querySelector("#new-setup [name=tools]").focus();
});

delegate("input", "select, [name=tools]", update);
on("draft:restored", update);
on("conversation:changed", update);
