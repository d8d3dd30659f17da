// A picker's menu has only some of the models. Any other becomes an option when it is needed.
import { announce } from "../lib/events.js";
import { request } from "../lib/http.js";

export async function fetchModels(query) {
  const conversation = document.getElementById("composer").elements.conversation.value;
  const { url } = document.getElementById("model-finder").dataset;
  const template = document.createElement("template");
  template.innerHTML = await request(`${url}?${new URLSearchParams({ ...query, conversation })}`);
  return template.content.firstElementChild;
}

// Without `described`, it stands under its name until the server has described it.
export function ensureOption(select, name, described) {
  if (!name || [...select.options].some(({ value }) => value === name)) return;
  const option = new Option(name, name);
  const describe = ({ text, dataset }) => {
    option.text = text;
    Object.assign(option.dataset, dataset);
  };
  select.prepend(option);
  if (described) return describe(described);
  fetchModels({ model: name })
    .then(describe)
    .then(() => announce("draft:restored"))
    // It can be sent all the same, and the page already says when the server is away.
    .catch(() => {});
}
