// Offers another model on a branch whose own has no connection here.
import { delegate, on } from "../lib/events.js";

const composer = document.getElementById("composer");

function update() {
  const message = document.getElementById("missing-model");
  if (message) message.hidden = composer.elements.model.value !== message.dataset.model;
}

delegate("click", "[data-use-model]", ({ dataset }) => {
  const { model, other_model, text } = composer.elements;
  const isListed = [...model.options].some(({ value }) => value === dataset.useModel);
  [model.value, other_model.value] = isListed ? [dataset.useModel, ""] : ["", dataset.useModel];
  model.dispatchEvent(new Event("input", { bubbles: true }));
  text.focus();
});

delegate("input", "#composer-model", update);
on("draft:restored", update);
